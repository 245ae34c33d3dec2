"""Makes the log of a run readable for someone who started it from Prefect's form."""

import logging

from prefect.exceptions import ParameterTypeError

from linklake.errors import CrawlError, UsageError
from linklake.runtime.server.cancelling import RunCancelled
from linklake.settings.advice import for_form

FLOWS = ("census", "crawl", "discover", "extract", "monitor", "save", "urls")
UNNAMED = "<unknown>"  # under a worker, Prefect logs the error that ends a run without the flow's name
EXPLAINED = (UsageError, CrawlError, ParameterTypeError)  # their message says all, and a traceback would bury it


def _reword(record: logging.LogRecord) -> bool:
    flow, error = getattr(record, "flow_name", None), record.exc_info and record.exc_info[1]
    if isinstance(error, RunCancelled):  # no error, and the line of the run's last state says the same
        return False
    if flow in (*FLOWS, UNNAMED) and isinstance(error, EXPLAINED):
        record.msg, record.args, record.exc_info = for_form(str(error)), (), None
    elif flow in FLOWS:
        record.msg, record.args = for_form(record.getMessage()), ()
    return True


def _is_without_parameters(record: logging.LogRecord) -> bool:
    """Prefect logs invalid parameters twice, and the first time with all their values."""
    return not str(record.msg).startswith(tuple(f"Parameter validation failed for flow {flow!r}" for flow in FLOWS))


# On import, since Prefect rejects a bad parameter before any code of the flow runs.
for name in ("prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(name).addFilter(_reword)
logging.getLogger("prefect.flows").addFilter(_is_without_parameters)

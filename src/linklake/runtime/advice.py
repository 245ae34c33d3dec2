"""Makes the log and the failure of a run readable for someone who started it from Prefect's form."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from prefect.exceptions import ParameterTypeError

from linklake import credentials
from linklake.errors import CrawlError, UsageError
from linklake.lake.catalog import storage_errors
from linklake.settings.advice import for_form

FLOWS = ("crawl", "discover", "extract", "monitor", "save", "urls")
UNNAMED = "<unknown>"  # under a worker, Prefect logs the error that ends a run without the flow's name
EXPLAINED = (UsageError, CrawlError, ParameterTypeError)  # their message says all, and a traceback would bury it


@contextmanager
def advising() -> Iterator[None]:
    """An error's message becomes that of the run's state. The command line and `linklake.crawl` get it as it is."""
    try:
        with storage_errors():
            yield
    except (UsageError, CrawlError) as error:
        if credentials.given.get() is None:
            error.args = (for_form(str(error)),)
        raise


def _reword(record: logging.LogRecord) -> bool:
    flow, error = getattr(record, "flow_name", None), record.exc_info and record.exc_info[1]
    if flow in (*FLOWS, UNNAMED) and isinstance(error, EXPLAINED):
        record.msg, record.args, record.exc_info = for_form(str(error)), (), None
    elif flow in FLOWS:
        record.msg, record.args = for_form(record.getMessage()), ()
    return True


# On import, since Prefect rejects a bad parameter before any code of the flow runs.
for name in ("prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(name).addFilter(_reword)

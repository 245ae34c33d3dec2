"""Messages name flags. Whoever reads one in Prefect's UI has a form instead, so there they name its fields too."""

import re

from linklake.settings.form import FLAG, label
from linklake.settings.model import MonitorSettings

FIELDS = {name.replace("_", "-"): label(name) for name in MonitorSettings.model_fields}
FIELDS |= {f"no-{flag}": f"{field} off" for flag, field in FIELDS.items()} | {
    "header": "Secret Block",
    "notify": "Secret Block",
    "out": "out",
}
NOTE = " (In the form: "


def for_form(message: str) -> str:
    """Doing it twice changes nothing."""
    message = re.sub(r"the same command(?! or deployment)", "the same command or deployment", message)
    return "\n".join(map(_with_fields, message.split("\n")))


def _with_fields(line: str) -> str:
    fields = dict.fromkeys(FIELDS[flag] for flag in FLAG.findall(line) if flag in FIELDS)
    is_command = line.startswith("Try: linklake ") or " run: linklake " in line
    return f"{line}{NOTE}{', '.join(fields)}.)" if fields and NOTE not in line and not is_command else line

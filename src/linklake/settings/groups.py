"""How a setting is declared, and the order in which --help, the reference page and Prefect's form show them."""

from enum import Enum
from typing import Any, cast

from pydantic import BaseModel, Field
from pydantic.fields import FieldInfo

from linklake.settings.values import TIME_UNITS


class Group(Enum):
    """In the order in which they are shown. A value is the sentence under the group's heading."""

    MONITORING = "Which sites to keep fresh, and how often."
    SCOPE = "Which URLs belong to the crawl."
    LIMITS = "When to stop, and what to fetch first."
    POLITENESS = "How fast to send requests, and under what name."
    NETWORK = "How a request is made."
    CONTENT = "What to read from the pages."
    RUNNING = "Where and how the crawl runs."

    @property
    def title(self) -> str:
        return self.name.lower()


MONITORING, SCOPE, LIMITS, POLITENESS, NETWORK, CONTENT, RUNNING = Group


def setting(group: Group, default: object, description: str, value: str = "", **bounds: Any) -> Any:
    """`value` names the flag's value, such as N or DURATION. A switch or a choice needs none."""
    labels: dict[str, Any] = {"group": group.title, "value_name": value}
    return Field(default=default, description=description, json_schema_extra=labels, **bounds)


def group_of(field: FieldInfo) -> Group:
    return Group[cast(dict[str, str], field.json_schema_extra)["group"].upper()]


def value_name(field: FieldInfo) -> str:
    return cast(dict[str, str], field.json_schema_extra)["value_name"]


def as_typed(field: FieldInfo, value: object) -> str:
    """A value as a user would write it, with its unit."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if not isinstance(value, int | float):
        return str(value or "none")
    units = {"DURATION": TIME_UNITS, "SIZE": {"kB": 1000, "MB": 10**6}}.get(value_name(field), {})
    whole = [unit for unit, factor in units.items() if factor == 1 or (value and value % factor == 0)]
    return f"{value / units[whole[-1]]:.10g}{whole[-1]}" if whole else f"{value:.10g}"


def grouped(model: type[BaseModel]) -> dict[Group, dict[str, FieldInfo]]:
    """The model's settings by group. Those that a subclass adds join their groups too."""
    fields = model.model_fields.items()
    groups = {group: {name: field for name, field in fields if group_of(field) is group} for group in Group}
    return {group: members for group, members in groups.items() if members}

"""What all of our flows have in common."""

from collections.abc import Callable, Mapping
from typing import Any, ParamSpec, TypeVar, get_type_hints

from prefect import Flow
from prefect.exceptions import ParameterTypeError

from linklake.errors import UsageError
from linklake.runtime.server.stored_passwords import remove_passwords
from linklake.settings.advice import for_form

P = ParamSpec("P")
T = TypeVar("T")


class FlowWithSettings(Flow[P, T]):
    """Words a bad setting as the command line does. Prefect rejects it before any code of the flow runs."""

    def validate_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        try:
            return super().validate_parameters(parameters)
        except ParameterTypeError:
            try:
                if isinstance(settings := parameters.get("settings"), Mapping):
                    get_type_hints(self.fn)["settings"].parse(settings)
            except UsageError as error:
                raise ParameterTypeError(for_form(str(error))) from None
            raise


def flow(function: Callable[P, T]) -> Flow[P, T]:
    return FlowWithSettings(function, persist_result=False, on_failure=[remove_passwords])

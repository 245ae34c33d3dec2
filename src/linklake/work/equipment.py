"""Checks, before any request, that what the settings call for is installed and sound."""

from importlib.util import find_spec

from linklake.errors import UsageError
from linklake.settings import Settings


def check_equipment(settings: Settings) -> None:
    if settings.ca_bundle:
        from linklake.web.http import tls_context

        try:
            tls_context(settings.ca_bundle)
        except OSError:
            raise UsageError(f"--ca-bundle {settings.ca_bundle} holds no certificate. Give a PEM file.") from None
    if settings.render:
        _require_extra("render", "playwright")
        from linklake.web.chromium import find_chromium

        find_chromium()


def _require_extra(extra: str, module: str) -> None:
    if not find_spec(module):
        raise UsageError(f'--{extra} needs the extra linklake[{extra}]. In its folder, run: pip install ".[{extra}]"')

"""Finds a Chromium, and says how to start it so that it makes no request of its own."""

import os
import re
import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from linklake.errors import UsageError

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
APPLICATION_FOLDERS = ("/Applications", "~/Applications")
APPLICATIONS = ("Chromium", "Google Chrome", "Google Chrome for Testing")
PLAYWRIGHT_BUILDS = (
    "chromium-*/chrome-linux*/chrome",
    "chromium-*/chrome-mac*/*.app/Contents/MacOS/*",
    "chromium_headless_shell-*/*/chrome-headless-shell",
    "chromium_headless_shell-*/*/headless_shell",
)
# Pages get their answers from us. Whatever else the browser might try leads nowhere.
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
]


def find_chromium() -> str:
    for path in filter(None, map(shutil.which, _candidates())):
        return path
    raise UsageError(
        "--render needs `chromium` or `google-chrome` on the PATH, Chrome in /Applications, or Playwright's own. "
        "Install one: apt-get install chromium, or playwright install chromium"
    )


def _candidates() -> Iterator[str]:
    yield from NAMES
    for folder in APPLICATION_FOLDERS:
        yield from (str(Path(folder, f"{name}.app/Contents/MacOS/{name}").expanduser()) for name in APPLICATIONS)
    for cache in _playwright_folders():
        for pattern in PLAYWRIGHT_BUILDS:
            yield from map(str, sorted(cache.glob(pattern), key=_numbers_in, reverse=True))  # the newest first


def _playwright_folders() -> list[Path]:
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    if chosen == "0":  # Playwright's word for its own package
        package = find_spec("playwright")
        return [Path(package.origin).parent / "driver/package/.local-browsers"] if package and package.origin else []
    caches = ("~/Library/Caches", os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return [Path(chosen).resolve()] if chosen else [Path(cache, "ms-playwright").expanduser() for cache in caches]


def _numbers_in(path: Path) -> list[int]:
    return [int(digits) for digits in re.findall("[0-9]+", str(path))]


def launch_options() -> dict[str, Any]:
    return {"executable_path": find_chromium(), "args": FLAGS, "chromium_sandbox": os.geteuid() != 0}

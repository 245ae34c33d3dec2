"""Finds a Chromium, and says how to start it so that it makes no request of its own."""

import os
import shutil
from typing import Any

from linklake.errors import UsageError

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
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
    for path in filter(None, map(shutil.which, NAMES)):
        return path
    raise UsageError("--render needs `chromium` or `google-chrome` on the PATH. Install one: apt-get install chromium")


def launch_options() -> dict[str, Any]:
    return {"executable_path": find_chromium(), "args": FLAGS, "chromium_sandbox": os.geteuid() != 0}

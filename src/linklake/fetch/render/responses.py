"""A reply, as the DevTools protocol hands it to a page. Chromium decides which headers a script may read."""

import base64
import re
from http.client import responses
from typing import Any

from linklake.fetch.http.client import Reply
from linklake.fetch.http.cookies import has_no_controls

# These are about the connection or the encoded body, or would have Chromium act by itself.
WITHHELD = (
    "connection", "keep-alive", "transfer-encoding", "content-encoding", "content-length", "location", "alt-svc",
    "clear-site-data", "strict-transport-security",
)  # fmt: skip
TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.A)
# If one of these cannot be passed on, the answer is refused.
RESTRICTING = ("content-type", "access-control-", "cross-origin-resource-policy", "x-content-type-options")
# By resource type, the media type and body that stand in for it. Scripts wait for these, and throw if they fail.
STAND_INS = {
    "Stylesheet": ("text/css", b""),
    "Document": ("text/html", b""),
    "Image": ("image/svg+xml", b'<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'),
}


def allowing(request_headers: dict[str, str]) -> dict[str, str]:
    """The CORS headers of an empty answer that is made up here."""
    return {
        "access-control-allow-origin": request_headers.get("origin", "*"),
        "access-control-allow-headers": request_headers.get("access-control-request-headers", ""),
        "access-control-allow-credentials": "true",
    }


def as_response(reply: Reply) -> dict[str, Any]:
    headers = [(name, value) for name, value in reply.headers.items() if _is_passed_on(name, value)]
    headers.append(("content-length", str(len(reply.body or b""))))
    headers += [("set-cookie", cookie) for cookie in reply.cookies]
    headers += [("location", reply.location)] if reply.location else []
    return {
        "responseCode": reply.status,
        "responsePhrase": responses.get(reply.status or 0, "Unknown"),
        "responseHeaders": [{"name": name, "value": value} for name, value in headers],
        "body": base64.b64encode(reply.body or b"").decode(),
    }


def _is_passed_on(name: str, value: str) -> bool:
    is_valid = TOKEN.fullmatch(name) and has_no_controls(value)
    return name.startswith(RESTRICTING) or (bool(is_valid) and name not in WITHHELD)

"""Which of the cookies that some answers have set go with a request (RFC 6265)."""

import re
from collections.abc import Iterable, Sequence
from email.message import Message
from http.cookiejar import CookieJar, DefaultCookiePolicy
from io import BytesIO
from typing import Any, NamedTuple
from urllib.request import Request
from urllib.response import addinfourl

POLICY = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
CONTROL = re.compile(r"[\0-\x08\n-\x1f\x7f]")
BAD_PATH = re.compile(r";\s*path\s*=\s*+(?!/)[^;]*", re.I)  # which counts as none (5.2.4)


class SetCookies(NamedTuple):
    url: str
    lines: Sequence[str]


def has_no_controls(line: str) -> bool:
    return not CONTROL.search(line)


def cookie_header(answers: Iterable[SetCookies], url: str) -> str | None:
    jar = CookieJar(POLICY)
    for source, lines in answers:
        headers = Message()
        for line in filter(has_no_controls, lines):
            headers["Set-Cookie"] = BAD_PATH.sub("", line)
        response: Any = addinfourl(BytesIO(), headers, source)
        jar.extract_cookies(response, Request(source))
    jar.add_cookie_header(request := Request(url))
    return request.get_header("Cookie")

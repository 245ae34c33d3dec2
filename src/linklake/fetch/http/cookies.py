"""Which of the cookies that some answers have set go with a request (RFC 6265)."""

from collections.abc import Iterable, Sequence
from email.message import Message
from http.cookiejar import CookieJar, DefaultCookiePolicy
from io import BytesIO
from typing import Any, NamedTuple
from urllib.request import Request
from urllib.response import addinfourl

POLICY = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)


class SetCookies(NamedTuple):
    url: str
    lines: Sequence[str]


def cookie_header(answers: Iterable[SetCookies], url: str) -> str | None:
    jar = CookieJar(POLICY)
    for source, lines in answers:
        headers = Message()
        for line in filter(str.isprintable, lines):
            headers["Set-Cookie"] = line
        response: Any = addinfourl(BytesIO(), headers, source)
        jar.extract_cookies(response, Request(source))
    jar.add_cookie_header(request := Request(url))
    return request.get_header("Cookie")

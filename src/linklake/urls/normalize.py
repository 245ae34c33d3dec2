"""One spelling for each URL: the WHATWG form, with upper-case escapes and no fragment, login, session or tracking."""

import re
from urllib.parse import quote

from ada_url import join_url, normalize_url

from linklake.urls.parameters import DEFAULT, Parameters

MAX_LENGTH = 4096

SESSION_IN_PATH = re.compile(r";(jsessionid|phpsessid)=[^/;]*|/\((?:[a-z]\([\w-]{20,}\))+\)(?=/)", re.I)
OTHER_SCHEME = re.compile(r"\s*(?!(https?|javascript|data|file|blob|about):)[a-z][a-z\d+.-]*:", re.I)
ESCAPE = re.compile("%(?:[a-f][0-9A-Fa-f]|[0-9A-F][a-f])")  # with a letter in lower case
LOGIN = re.compile(r"(?<=://)[^/]*@")


def resolve(href: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """The URL that `href` names on a page in `encoding`, or None unless that is a valid http(s) URL."""
    if not href.isascii() and not encoding.startswith("utf"):
        href = _encode_query(href, encoding)
    try:
        url: str = join_url(base, href) if base else normalize_url(href)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    url = url.partition("#")[0]
    return LOGIN.sub("", url, count=1) if "@" in url and "@" in url.split("/", 3)[2] else url


def normalize(
    href: str, base: str | None = None, encoding: str = "utf-8", parameters: Parameters = DEFAULT, kept_from: str = ""
) -> str | None:
    """Resolve, then drop the parameters that name no other page.

    Those that the URL `kept_from` has stay. Only a seed brings any, and its redirects pass them on.
    """
    url = resolve(href, base, encoding)
    if url and ("?" in url or ";" in url or "(" in url):
        shorter = _drop_noise(url, base, parameters, kept_from)
        if shorter != url:
            # A cut can uncover a dot segment.
            return normalize(shorter, base, parameters=parameters, kept_from=kept_from)
    return url and upper_escapes(url)


def as_given(text: str) -> str | None:
    """For a URL that a user names. A server may answer otherwise without one of its parameters."""
    url = resolve(text)
    return url and upper_escapes(url)


def upper_escapes(url: str) -> str:
    """The case of a percent escape makes no difference (RFC 3986, 6.2.2.1)."""
    return ESCAPE.sub(lambda escape: escape[0].upper(), url) if "%" in url else url


def opens_an_app(location: str) -> bool:
    """Whether a browser hands a redirect to another program, as for mailto: (HTML Standard, non-fetch schemes)."""
    return OTHER_SCHEME.match(location) is not None


def origin_of(url: str) -> str:
    return url[: url.index("/", 8)]


def host_of(url: str) -> str:
    """The host name of a normalized URL, whatever the port."""
    authority = url.split("/", 3)[2]
    if authority[0] == "[":
        return authority[: authority.index("]") + 1]
    name = authority.partition(":")[0]
    return name.removesuffix(".") or name


def without_www(host: str) -> str:
    """A host and its form with www are one site."""
    return host.removeprefix("www.")


def target_of(url: str) -> str:
    """The path and query of a normalized URL."""
    return url[url.index("/", 8) :]


def _encode_query(href: str, encoding: str) -> str:
    """Browsers write a query in the page's encoding, and what that lacks as &#NNN; (URL Standard, 1.3)."""

    def encode(match: re.Match[str]) -> str:
        try:
            return quote(match[0].encode(encoding), safe="")
        except (UnicodeError, LookupError):
            return f"%26%23{ord(match[0])}%3B"

    path, mark, query = href.partition("?")
    return path + mark + re.sub(r"[^\0-\x7f]", encode, query)


def _drop_noise(url: str, base: str | None, parameters: Parameters, kept_from: str) -> str:
    path, mark, query = url.partition("?")
    if not parameters.keeps_session_ids:
        path = origin_of(path) + SESSION_IN_PATH.sub(lambda cut: cut[0] if cut[0] in kept_from else "", target_of(path))
    given = kept_from.partition("?")[2].split("&")
    is_internal = not base or without_www(host_of(base)) == without_www(host_of(url))
    kept = [
        pair for pair in query.split("&") if not parameters.drops(pair, is_internal) or upper_escapes(pair) in given
    ]
    return path + mark + "&".join(kept) if any(kept) or kept == query.split("&") else path

"""What a coroutine can ask for. A fetcher answers most of these; the loop answers those about files."""

from typing import NamedTuple

from linklake.fetch.http.client import HttpRequest, Reply
from linklake.frontier.request import CrawlRequest


class Lookup(NamedTuple):
    """Gives the address of the URL's host."""

    url: str


class NeedsScripts(NamedTuple):
    """Gives whether the page is empty without them."""

    url: str
    text: str


class Markup(NamedTuple):
    text: str
    cookies: list[str]


class Browse(NamedTuple):
    """Opens a tab with a page's markup, or answers that tab's last request. Gives a PageRequest or Rendered."""

    url: str
    tab: int
    message: Markup | Reply | None
    seconds: float  # that the page has left to settle


class PageRequest(NamedTuple):
    """A request that a page wants made. The answer None refuses it."""

    url: str
    headers: dict[str, str]  # names in lower case
    initiator: str  # as in HttpRequest
    is_script: bool


class Rendered(NamedTuple):
    html: str | None = None
    problem: str | None = None  # without either, the tab was lost with its fetcher
    script_errors: tuple[str, ...] = ()


class SaveHop(NamedTuple):
    """Keeps the answer of a redirect's target that was followed at once, to send a cookie back."""

    url: str
    request: CrawlRequest
    reply: Reply


class LoadHop(NamedTuple):
    """Gives that answer, if there is one."""

    url: str


class ReadFile(NamedTuple):
    """Gives the reply that a build folder has for the request."""

    url: str
    request: HttpRequest


FileCall = SaveHop | LoadHop | ReadFile
Call = HttpRequest | Lookup | NeedsScripts | Browse | FileCall

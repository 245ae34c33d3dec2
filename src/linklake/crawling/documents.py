"""From a reply to what it says: its kind, its links and its columns."""

from functools import partial

from linklake.fetch.http import Reply
from linklake.frontier.request import CrawlRequest
from linklake.parse.css import read_css
from linklake.parse.directives import directives
from linklake.parse.document import MAX_LINKS, Document, Link
from linklake.parse.html import HTML_TYPES, is_html, read_html
from linklake.parse.link_header import links_in_header
from linklake.parse.listings import is_sitemap, read_listing
from linklake.parse.opt_outs import opt_outs
from linklake.settings import Settings
from linklake.urls.normalize import normalize, opens_an_app, target_of
from linklake.workers.limits import SLOW_PARSER, ParseLimits, Unreadable


def read_within_limits(request: CrawlRequest, reply: Reply, settings: Settings, limits: ParseLimits) -> Document:
    slow = request.listing or reply.media_type not in HTML_TYPES
    weight = len(reply.rendered or reply.body or b"") * (SLOW_PARSER if slow else 1)
    try:
        return limits.parse(weight, partial(read_document, request, reply, settings))
    except Unreadable as problem:
        return Document("html" if is_html(reply.media_type, reply.body or b"") else None, error=str(problem))


def read_document(request: CrawlRequest, reply: Reply, settings: Settings) -> Document:
    """What the body says, and what the headers say of any kind of file."""
    document = _read_body(request, reply, settings)
    robots = (
        directives([reply.headers["x-robots-tag"]], settings.robots_agent) if "x-robots-tag" in reply.headers else ()
    )
    document.columns.setdefault("noindex", "noindex" in robots)
    if "opt_outs" not in document.columns:
        document.columns["opt_outs"] = opt_outs(reply.headers, (), settings.robots_agent)
    if "link" in reply.headers and (reply.status or 0) < 300:
        nofollow = document.nofollow or "nofollow" in robots
        named = list(links_in_header(reply.headers["link"], request.url, not settings.traps, nofollow))
        in_body = {link[:2] for link in document.links}
        document.links += [link for link in named if link[:2] not in in_body][: MAX_LINKS - len(document.links)]
        canonical = next((link.target_url for link in named if link.kind == "canonical"), None)
        document.columns["canonical_url"] = document.columns.get("canonical_url") or canonical
    return document


def _read_body(request: CrawlRequest, reply: Reply, settings: Settings) -> Document:
    if reply.location is not None:
        if target := normalize(reply.location, request.url, keep_session_ids=not settings.traps):
            link = Link(target, "redirect", reply.location.partition("#")[2] or None)
            return Document(links=[link], columns={"redirect_url": target})
        return Document(error=None if opens_an_app(reply.location) else "bad redirect: the Location is no http(s) URL")
    if reply.body is None:
        return Document()
    if reply.media_type == "text/css" and not request.listing and reply.status == 200:
        return read_css(request.url, reply.headers, reply.body, keep_session_ids=not settings.traps)
    is_seeded_sitemap = settings.sitemaps and not request.depth and not request.listing and is_sitemap(reply.body)
    html = is_html(reply.media_type, reply.body) and not is_seeded_sitemap
    if (reply.status or 0) < 300 and (request.listing or ((settings.sitemaps or settings.feeds) and not html)):
        if listing := read_listing(request.url, reply.headers, reply.body, settings):
            return listing
        # A missing sitemap often redirects to a page, which must count as one.
        if request.listing and not (html and request.via == "redirect"):
            return Document(error="no listing: the body is neither a sitemap nor a feed")
    if not html:
        return Document()
    may_start_a_site = not request.depth or target_of(request.url) == "/"  # its profile then needs no second parse
    declare = may_start_a_site and reply.rendered is None
    document = read_html(request.url, reply.headers, reply.body, settings, reply.rendered, with_declarations=declare)
    if (reply.status or 0) >= 400:  # an error page's links are the template's, resolved against a wrong URL
        document.links = []
    return document

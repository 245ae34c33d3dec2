"""From a reply to what it says: its kind, its links and its columns."""

from functools import partial

from linklake.fetch.http.client import Reply
from linklake.frontier.request import CrawlRequest
from linklake.parse.css import read_css
from linklake.parse.directives import directives, says_noindex
from linklake.parse.document import MAX_LINKS, Document, Link
from linklake.parse.files import file_kind, read_file
from linklake.parse.html import HTML_TYPES, is_html, read_html
from linklake.parse.link_header import links_in_header
from linklake.parse.listings import is_sitemap, read_listing
from linklake.parse.opt_outs import opt_outs
from linklake.settings import Settings
from linklake.urls.normalize import normalize, opens_an_app, target_of
from linklake.urls.parameters import Parameters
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
    robots, agent = reply.headers.get("x-robots-tag", ""), settings.robots_agent
    if "noindex" not in document.columns:
        document.columns["noindex"] = says_noindex(robots, {}, agent)
    if "opt_outs" not in document.columns:
        document.columns["opt_outs"] = opt_outs(reply.headers, (), agent, reply.site_opt_outs)
    if "link" in reply.headers and (reply.status or 0) < 300:
        nofollow = document.nofollow or "nofollow" in directives([robots], agent)
        named = list(links_in_header(reply.headers["link"], request.url, Parameters.of(settings), nofollow))
        in_body = {link[:2] for link in document.links}
        document.links += [link for link in named if link[:2] not in in_body][: max(0, MAX_LINKS - len(document.links))]
        canonical = next((link.target_url for link in named if link.kind == "canonical"), None)
        document.columns["canonical_url"] = document.columns.get("canonical_url") or canonical
    return document


def file_of(request: CrawlRequest, reply: Reply, settings: Settings) -> str | None:
    """The kind of a file that --content reads."""
    if not settings.content or request.listing or reply.status != 200 or reply.body is None:
        return None
    return file_kind(request.url, reply.media_type, reply.body)


def _read_file(kind: str, request: CrawlRequest, reply: Reply, settings: Settings) -> Document:
    """Only its links. Its row of `pages` is that of any stored file, so that --content makes no page look changed."""
    file = read_file(kind, request.url, reply.headers, reply.body or b"", reply.truncated)
    page = read_html(request.url, reply.headers, b"", settings, file.html)
    links = [link._replace(tag=kind) for link in page.links if link.kind in ("a", "asset")]
    return Document(None, links, error=page.error, nofollow=page.nofollow, tree=None if file.error else page.tree)


def _read_body(request: CrawlRequest, reply: Reply, settings: Settings) -> Document:
    if reply.location is not None:
        if target := normalize(reply.location, request.url, parameters=Parameters.of(settings), kept_from=request.url):
            link = Link(target, "redirect", reply.location.partition("#")[2] or None)
            return Document(links=[link], columns={"redirect_url": target})
        return Document(error=None if opens_an_app(reply.location) else "bad redirect: the Location is no http(s) URL")
    if reply.body is None:
        return Document()
    if reply.media_type == "text/css" and not request.listing and reply.status == 200:
        return read_css(request.url, reply.headers, reply.body, Parameters.of(settings).for_link("asset"))
    is_seeded_sitemap = settings.sitemaps and not request.depth and not request.listing and is_sitemap(reply.body)
    if not is_seeded_sitemap and (kind := file_of(request, reply, settings)):
        return _read_file(kind, request, reply, settings)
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
    document = read_html(request.url, reply.headers, reply.body, settings, reply.rendered, declare, reply.site_opt_outs)
    if (reply.status or 0) >= 400:  # an error page's links are the template's, resolved against a wrong URL
        document.links = []
    return document

"""The links of an HTML page, in document order."""

import re
from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import islice

from turbohtml import Element

from linklake.parse.css import urls_in_css
from linklake.parse.document import MAX_LINKS, Link, tidy
from linklake.parse.landmarks import Region
from linklake.parse.text import text_or_alt
from linklake.parse.tree import Tree, attribute, parent_tag
from linklake.parse.url_attributes import KINDS, SELECTOR, urls_in_tag
from linklake.urls.normalize import normalize, opens_an_app
from linklake.urls.parameters import FILE_KINDS, Parameters
from linklake.urls.resolver import BLANKS, Resolver

BESIDES_PLAIN = frozenset({*KINDS, "hreflang", "alt"} - {"href"})
REFRESH = re.compile(r"""\s*([\d.]+)(?=[;,\s])\s*[;,]?\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)
LATE = 30  # seconds; a refresh after so long is a timeout or a reload of a page that is there to be read
# Not one that has another name, is marked as decoration, or only counts visitors.
NEEDS_ALT = (
    "img:not([alt], [aria-label], [aria-labelledby], [role=presentation], [role=none], [aria-hidden=true], "
    "[width='1'][height='1'])"
)
MAX_APP_LINKS = 1_000
IMAGE_SOURCES = ("data-src", "data-lazy-src", "data-original", "src", "data-srcset", "data-lazy-srcset", "srcset")

# Cloudflare puts this in the place of a mailto link, and its script puts the link back.
DISGUISED_EMAIL = "/cdn-cgi/l/email-protection"

_new_link = partial(tuple.__new__, Link)  # a third of the cost of Link(...)


class LinkReader:
    def __init__(self, tree: Tree, url: str, encoding: str, parameters: Parameters, nofollow: bool) -> None:
        base = (
            tree.declared_base and normalize(tree.declared_base, url, encoding, Parameters(keeps_session_ids=True))
        ) or url
        base = base.partition("#")[0]
        self.tree, self.nofollow, self.resolve = tree, nofollow, Resolver(base, encoding, parameters).resolve
        of_files = parameters.for_link("asset")
        self.resolve_file = self.resolve if of_files == parameters else Resolver(base, encoding, of_files).resolve
        self.app_links: list[dict[str, str | None]] = []  # as in `pages`; `read` finds them

    def refresh(self, header: str, metas: Iterable[Element]) -> list[Link]:
        """One link from a Refresh header and meta tags (HTML Standard, 4.2.5.3): a redirect, if any is."""
        links = []
        for content, node in [(header, None), *((attribute(node, "content"), node) for node in metas)]:
            match = REFRESH.match(content[:10_000])
            href = match and (match[2] or match[3] or match[4])
            if match and href and (target := self.resolve(href)[0]):
                is_late = float(match[1].partition(".")[0] or 0) >= LATE
                rel = "noscript" if node and self.tree.is_in_noscript(node) else "late" if is_late else None
                links.append(Link(target, "refresh", rel=rel, nofollow=self.nofollow))
        return sorted(links, key=lambda link: link.rel is not None)[:1]

    def images_without_alt(self) -> list[str]:
        """One URL for each, as a page's images may have several. Of a data: URL, only its start."""
        found: list[str] = []
        for node in islice(self.tree.select(NEEDS_ALT), MAX_LINKS):
            hrefs = [href for href, _ in urls_in_tag(node, IMAGE_SOURCES, None) if _leads_elsewhere(href)]
            url = next(filter(None, (self.resolve_file(href)[0] for href in hrefs)), None)
            url = url or next((re.split("[;,]", href.strip(BLANKS)[:50])[0] for href in hrefs), None)
            is_fallback = found[-1:] == [url] and parent_tag(node) == "noscript"  # of a lazy loader
            if url and not is_fallback:
                found.append(url)
        return found

    def read(self, regions: list[Region]) -> list[Link]:
        """Until just past MAX_LINKS. This is most of a page's cost in Python."""
        region_of: dict[Element, str] = {}
        for landmark, name in regions:
            region_of |= dict.fromkeys([landmark, *landmark.select(SELECTOR)], name)
        links: list[Link] = []
        resolve, nofollow = self.resolve, self.nofollow
        for node in self.tree.select(SELECTOR):
            region = region_of.get(node, "main")
            if node.tag != "a" or not BESIDES_PLAIN.isdisjoint(node.attrs):
                links += self._links_of(node, region)
            elif (href := node.attr("href")) is not None:  # most links
                target, fragment = resolve(href)
                if target and DISGUISED_EMAIL not in target:
                    rel, marked = _read_rel(node.attr("rel"))
                    row = (
                        target,
                        "a",
                        fragment,
                        text_or_alt(node),
                        rel,
                        nofollow or marked,
                        region,
                        None,
                        "a",
                        None,
                        None,
                    )
                    links.append(_new_link(row))
                elif not target:
                    self._note_app_link(node, href, region)
            if len(links) > MAX_LINKS:
                break
        return links

    def _links_of(self, node: Element, region: str) -> Iterable[Link]:
        tag, (rel, marked) = node.tag, _read_rel(node.attr("rel"))
        found = urls_in_tag(node, node.attrs, rel)
        if tag == "style":
            found += [(href, "asset") for href in urls_in_css(self.tree.styles.get(node, ""))]
        if not found:
            return ()
        hreflang, alt = tidy(node.attr("hreflang")), node.attr("alt")
        alt, nofollow, links = alt and (tidy(alt) or ""), marked or self.nofollow, {}
        for href, kind in found:
            resolve = self.resolve_file if kind in FILE_KINDS else self.resolve
            target, fragment = resolve(href) if kind == "a" or _leads_elsewhere(href) else (None, None)
            if target and DISGUISED_EMAIL not in target:
                kind = "other" if kind == "canonical" and not self.tree.is_in_head(node) else kind
                text = (text_or_alt(node) if kind == "a" else None) or alt or None
                row = target, kind, fragment, text, rel, nofollow, region, None, tag, hreflang, alt
                links[target, kind] = _new_link(row)
            elif not target and kind == "a":
                self._note_app_link(node, href, region)
        return links.values()

    def _note_app_link(self, node: Element, href: str, region: str) -> None:
        if opens_an_app(href) and len(self.app_links) < MAX_APP_LINKS:
            self.app_links.append({"text": text_or_alt(node), "target": tidy(href), "region": region})


@lru_cache(maxsize=64)
def _read_rel(written: str | None) -> tuple[str | None, bool]:
    """In lower case, and whether it says nofollow."""
    rel = tidy((written or "").lower())
    return rel, rel is not None and "nofollow" in rel.replace(",", " ").split()


def _leads_elsewhere(href: str) -> bool:
    """Only a link can lead to its own page."""
    return href.lstrip(BLANKS)[:1] not in "#"

"""An app may tell its pages apart by the fragment, as in #/about or #!/about. Once it is rendered, those are URLs."""

import re
from collections.abc import Collection

from ada_url import join_url

from linklake.parse.document import Link
from linklake.urls.normalize import upper_escapes

ROUTE = re.compile(r"[/!]")
START_PAGE = ("/", "!", "!/")


def with_routes(links: list[Link], url: str, document: str | None, anchors: Collection[str]) -> list[Link]:
    """`document` is the URL as the page's links to itself have it. Another document's fragment may be anything."""

    def routed(link: Link) -> Link:
        if link.kind != "a" or link.target_url != document or not link.fragment or link.fragment in START_PAGE:
            return link
        if ROUTE.match(link.fragment) and link.fragment not in anchors:
            return link._replace(target_url=upper_escapes(join_url(document, f"#{link.fragment}")), fragment=None)
        return link._replace(target_url=url) if "#" in url else link  # a place in this route's view

    return list(map(routed, links))

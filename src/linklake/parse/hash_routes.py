"""An app may tell its pages apart by the fragment, as in #/about or #!/about. Once it is rendered, those are URLs."""

import re
from collections.abc import Collection

from ada_url import join_url

from linklake.parse.document import Link
from linklake.urls.normalize import upper_escapes
from linklake.urls.parameters import Parameters

ROUTE = re.compile(r"[/!]")
START_PAGE = ("/", "!", "!/")


def with_routes(
    links: list[Link], url: str, own: Collection[str | None], anchors: Collection[str], parameters: Parameters
) -> list[Link]:
    """`own` has the URLs by which the page links to itself. Another document's fragment may be anything."""

    def routed(link: Link) -> Link:
        if link.kind != "a" or link.target_url not in own or not link.fragment:
            return link
        if (route := _without_dropped(link.fragment, parameters)) in START_PAGE:
            return link
        if ROUTE.match(route) and link.fragment not in anchors:
            return link._replace(target_url=upper_escapes(join_url(link.target_url, f"#{route}")), fragment=None)
        return link._replace(target_url=url) if "#" in url else link  # a place in this route's view

    return list(map(routed, links))


def _without_dropped(route: str, parameters: Parameters) -> str:
    path, _, query = route.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not parameters.drops(pair, is_internal=True))
    return f"{path}?{kept}" if kept else path

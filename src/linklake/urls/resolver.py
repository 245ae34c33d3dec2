"""`normalize` for the many links of one page. Most are in their final spelling already, and need only be joined."""

import re
from functools import lru_cache

from linklake.urls.normalize import normalize
from linklake.urls.parameters import Parameters

BLANKS = "".join(map(chr, range(33)))
# What the URL Standard leaves as it is: no port or address, no punycode, no dot segment, and no character to escape.
HOST = r"(?:(?!xn--)[a-z0-9-]++\.)*+(?!xn--)[a-z][a-z0-9-]*+"
UNESCAPED = "A-Za-z0-9_.~!$&*+,=:@/-"
PLAIN = re.compile(
    rf"""
    (?: (https?://{HOST}/) | (/)(?!/) | (?=[A-Za-z0-9_-][^:/]*+(?!:)) )
    (?:[{UNESCAPED}]++|%(?!2E)[0-9A-F]{{2}})*+
    (\?(?:[?{UNESCAPED}]++|%[0-9A-F]{{2}})*+)?
    """,
    re.X,
)
FROM_ROOT = ("/", "http://", "https://")  # such links are the same on all pages of a site


class Resolver:
    def __init__(self, base: str, encoding: str, parameters: Parameters) -> None:
        """`base` is resolved already."""
        self.base, self.options = base, (encoding, parameters)
        path = base.partition("?")[0]
        self.origin, self.folder = base[: base.index("/", 8)], path[: path.rindex("/") + 1]
        self.is_plain = _normalize("x", self.folder, *self.options) == f"{self.folder}x"
        self._targets: dict[str, str | None] = {}

    def resolve(self, written: str) -> tuple[str | None, str | None]:
        """The URL and the fragment."""
        href, mark, fragment = written.strip(BLANKS).partition("#")
        if href not in self._targets:  # a page links to many places of itself, and to many pages twice
            self._targets[href] = self._joined(href) or self._normalized(href, mark)
        return self._targets[href], fragment or None

    def _joined(self, href: str) -> str | None:
        if self.is_plain and (plain := PLAIN.fullmatch(href)) and "/." not in href:
            absolute, from_root, query = plain.groups()
            if not (query and _may_lose_some(query, self.options[1])):
                return href if absolute else (self.origin if from_root else self.folder) + href
        return None

    def _normalized(self, href: str, mark: str) -> str | None:
        # Only these depend on more than the folder. "http:" and "http:?a" count as relative too.
        if not href or href[0] == "?" or href[-1] == ":" or ":?" in href:
            base = self.base
        else:
            base = self.origin if href.startswith(FROM_ROOT) else self.folder
        return _normalize(href + mark, base, *self.options)


@lru_cache(maxsize=5_000)
def _may_lose_some(query: str, parameters: Parameters) -> bool:
    return any(parameters.drops(pair, is_internal=True) for pair in query[1:].split("&"))


_normalize = lru_cache(maxsize=5_000)(normalize)  # a site's template repeats its links on every page

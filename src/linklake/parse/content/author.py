"""Who wrote a page: by its JSON-LD, its meta tags or its byline."""

import html
import re
from collections.abc import Iterator

from linklake.parse.content.blocks import Block, Page
from linklake.parse.content.byline import byline_range
from linklake.parse.content.elements import Element
from linklake.parse.content.statements import Statements

METAS = ("author", "citation_author", "dc.creator", "dcterms.creator", "article:author", "parsely-author", "byl")
MARKED = re.compile(r"author(?!i[sztd])|byline|user-?name|creator", re.I)
LABEL = r"(?:(?:written|posted|published|words|story|article)\s+)?by\b:?|authors?\b:?|(?:von|par|por|door)\b"
LEADING_LABEL = re.compile(rf"^(?:{LABEL})\s*", re.I)
BY_LINE = re.compile(r"(?:^|[|•·\d]\s*)(?:(?:(?:Written|Posted|Published|Words) by|[Bb]y):?|Authors?:)\s+(.+)")
# What follows a name in a byline.
NAME_END = re.compile(
    r"\s*(?:[|•·⋅<(\n]|\s[-–—/]\s|\s(?:on|in|at|updated|published|last|posted)\b|,?\s\w+\.? \d).*", re.I | re.S
)
NOT_A_NAME = re.compile(r"https?:|www\.|\S@\S|^\W*$|^[\d\W]+$|^(?:updated|posted|published|written|on|name)$", re.I)
MAX_LENGTH = 200


def find_author(stated: Statements, page: Page, kept: list[bool]) -> str | None:
    """Several are joined by semicolons."""
    found = list(filter(None, [*_declared(stated), *_bylines(page, kept)]))
    site = stated.metas.get("og:site_name", "").lower()  # many sites declare themselves the author of every page
    return min(found, key=lambda name: name.lower() == site, default=None)


def _declared(stated: Statements) -> Iterator[str | None]:
    for item in stated.own_items():
        yield "; ".join(dict.fromkeys(filter(None, map(_tidy, _names(item.get("author"), stated)))))
    yield from (_tidy(stated.metas.get(name, "")) for name in METAS)


def _names(value: object, stated: Statements) -> Iterator[str]:
    for author in value[:50] if isinstance(value, list) else [value]:
        if isinstance(author, dict) and "name" not in author:
            author = stated.by_id.get(str(author.get("@id")))
        name = author.get("name") if isinstance(author, dict) else author
        if isinstance(name, str):
            yield name


def _tidy(name: str) -> str | None:
    name = LEADING_LABEL.sub("", " ".join(html.unescape(name[: MAX_LENGTH + 20]).split())).strip(" ,:")
    return None if len(name) > MAX_LENGTH or NOT_A_NAME.search(name) else name.encode(errors="replace").decode()


def _bylines(page: Page, kept: list[bool]) -> Iterator[str | None]:
    blocks = [page.blocks[index] for index in byline_range(page, kept) if page.blocks[index].words <= 25]
    for block in blocks:
        if not block.owner.pre and (found := BY_LINE.search(block.text[:MAX_LENGTH])):
            yield _name_in(found[1], proper=True)
        yield _name_in(_marked_text(block), proper=False)


def _marked_text(block: Block) -> str:
    """The text of the first link or other element that is marked as the author's."""
    for run in block.runs:
        if LEADING_LABEL.sub("", run.text.strip()) and _is_marked(run.element):
            return run.text
    return ""


def _is_marked(element: Element) -> bool:
    near = filter(None, (element, element.parent, element.parent and element.parent.parent))
    return any(MARKED.search(each.get(name)) for each in near for name in ("class", "rel", "itemprop")) or (
        "/author/" in (element.href or "")
    )


def _name_in(text: str, proper: bool) -> str | None:
    """One word may be a user's name, unless it has to be `proper`. Of several, nearly all have capitals."""
    name = _tidy(NAME_END.sub("", text.strip()[:MAX_LENGTH]))
    if not name or len(name) < 2 or len(words := name.split()) > 8 or (len(words) > 1 and re.search(r"\d", name)):
        return None
    small = sum(word[0].islower() and len(word) > 3 for word in words)
    return None if (proper or len(words) > 1) and (small or name[0].islower()) else name

"""Page numbers and running heads, which would interrupt a PDF's text on every page."""

import re
from collections import defaultdict
from collections.abc import Iterator

from linklake.parse.pdf_layout import LARGER, Line

MIN_PAGES = 3
APART = 1.8  # from the other lines, in heights of the text
NUMBER = re.compile(r"\d{1,5}")


def without_margins(pages: list[list[Line]]) -> list[list[Line]]:
    """Of a line that only repeats, the first copy stays. One that counts the pages goes from all."""
    places: dict[tuple[int, str, int | None], list[tuple[int, Line]]] = defaultdict(list)
    for page, lines in enumerate(pages):
        for line in _outer(lines):
            places[round(line.top), line.text, None].append((page, line))
            for number in NUMBER.finditer(line.text):
                rest = line.text[: number.start()] + line.text[number.end() :]
                places[round(line.top), rest, int(number[0]) - page].append((page, line))
    dropped = {
        place
        for (_, _, offset), found in places.items()
        if len(found) >= MIN_PAGES
        for place in (found[1:] if offset is None else found)
    }
    return [[line for line in lines if (page, line) not in dropped] for page, lines in enumerate(pages)]


def _outer(lines: list[Line]) -> Iterator[Line]:
    """The top and the bottom line, if they stand apart and are no larger than the text, as a slide's title is."""
    if len(lines) < 2:
        return
    rising = sorted(lines, key=lambda line: line.top)
    usual = sorted(line.size for line in lines)[(len(lines) - 1) // 2]
    for line, neighbour in ((rising[0], rising[1]), (rising[-1], rising[-2])):
        if abs(line.top - neighbour.top) > APART * line.size and line.size <= LARGER * usual:
            yield line

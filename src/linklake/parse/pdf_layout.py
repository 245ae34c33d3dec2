"""From a PDF's lines to headings, paragraphs and list items. A PDF says only where each line stands."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

LARGER = 1.15  # than the usual text, for a heading
WIDER = 1.25  # than the usual step from line to line, for a new paragraph
MAX_STEP = 2.5  # in heights of the text
MAX_HEADING = 200  # characters
BULLET = re.compile(r"[•◦▪‣\uf0b7]\s*")
NUMBERED = re.compile(r"(?:\d{1,3}[.)]|[-–*]) ")
DIVIDED = re.compile(r"\b(\w*+)[\x02\ufffe](\w*+)")  # PDFium's marks for a hyphen at a line's end
COMPOUND = re.compile(r"\b\w++-\w+")
CONJUNCTIONS = ("and", "und", "oder")  # "or" also ends words, such as err-or
LIGATURES = dict(zip(range(0xFB00, 0xFB07), ("ff", "fi", "fl", "ffi", "ffl", "st", "st"), strict=True))
CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\ufffe]")


class Line(NamedTuple):
    text: str
    top: float  # baselines, from the foot of the page. They differ if a divided word has joined two lines.
    bottom: float
    size: float


class PdfLink(NamedTuple):
    url: str
    text: str
    bottom: float = float("-inf")
    top: float = float("inf")


def as_markup(pages: list[tuple[list[Line], list[PdfLink]]]) -> str:
    every = [line for lines, _ in pages for line in lines]
    sizes: Counter[float] = Counter()
    for line in every:
        sizes[line.size] += len(line.text)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    larger = sorted((size for size in sizes if size > LARGER * usual), reverse=True)
    steps = [step for one, other in pairwise(every) if 0.8 < (step := _step(one, other)) < MAX_STEP]
    compounds = {word for line in every for word in COMPOUND.findall(line.text.lower())}
    parts: list[tuple[str, str]] = []
    for lines, links in pages:
        for paragraph in _paragraphs(lines, larger, WIDER * median_low(steps or [1.2])):
            size, text = paragraph[0].size, " ".join(_linked(line, links) for line in paragraph)
            tag = "li" if BULLET.match(text) else "p"
            if size in larger and sum(len(line.text) for line in paragraph) <= MAX_HEADING:
                tag = f"h{min(6, 1 + larger.index(size))}"
            elif paragraph[0] is lines[0] and parts and parts[-1][0] in ("p", "li") and _goes_on(parts[-1][1], text):
                tag, start = parts.pop()
                text = f"{start[:-1]}\x02{text}" if start[-1] == "-" and start[-2:-1].isalpha() else f"{start} {text}"
            parts.append((tag, BULLET.sub("", text, 1) if BULLET.match(text) and tag == "li" else text))
    markup = [f"<{tag}>{_spelled(text, compounds)}</{tag}>" for tag, text in parts]
    return "".join(markup + [f'<a href="{escape(link.url)}"></a>' for _, links in pages for link in links])


def _goes_on(text: str, following: str) -> bool:
    """In the next column, or on the next page."""
    return text[-1:] not in ".!?:" and following[0].islower()


def _step(one: Line, other: Line) -> float:
    return (one.bottom - other.top) / (max(one.size, other.size) or 1)


def _paragraphs(lines: list[Line], larger: list[float], most: float) -> Iterator[list[Line]]:
    """`larger` are the sizes of headings."""
    start = 0
    for index, (one, other) in enumerate(pairwise(lines), 1):
        is_item = BULLET.match(other.text) or NUMBERED.match(other.text)
        is_resized = one.size != other.size and (one.size in larger or other.size in larger)
        step = _step(one, other)
        if is_item or is_resized or step > most or (step < -1 and not _goes_on(one.text, other.text)):
            yield lines[start:index]
            start = index
    if lines:
        yield lines[start:]


def _linked(line: Line, links: list[PdfLink]) -> str:
    """Takes the links that it finds in the line out of the list."""
    markup, rest = "", line.text
    near = [link for link in links if link.bottom - 2 <= line.top and line.bottom <= link.top]
    for link in sorted(near, key=lambda link: rest.find(link.text)):
        if link.text and link.text in rest:
            before, _, rest = rest.partition(link.text)
            markup += f'{escape(before)}<a href="{escape(link.url)}">{escape(link.text)}</a>'
            links.remove(link)
    return markup + escape(rest)


def _spelled(text: str, compounds: set[str]) -> str:
    """A divided word keeps its hyphen if the PDF has it so elsewhere, or if a name or a number follows."""

    def whole(word: re.Match[str]) -> str:
        compound = f"{word[1]}-{word[2]}"
        if word[2] in CONJUNCTIONS:  # pre- and post-war
            return f"{word[1]}- {word[2]}"
        return compound if compound.lower() in compounds or not word[2].islower() else word[1] + word[2]

    return CONTROLS.sub("", DIVIDED.sub(whole, text)).translate(LIGATURES)

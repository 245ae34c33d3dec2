"""Shows an edit: the changed words are marked, and a long block is shortened around them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from linklake.analysis.changes.alignment import differing_runs

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uff00-\uffef"  # scripts that do not part their words
WORD = re.compile(rf" ?(?:[^ {UNSPACED}]+|.)", re.S)
CONTEXT, LONGEST_CHANGE, MOST_CHANGES = 50, 300, 6  # characters around a change and in it, and changes in a block


class Piece(NamedTuple):
    text: str
    is_changed: bool


def marked(before: str | None, after: str | None, context: int = CONTEXT) -> tuple[list[Piece], list[Piece]]:
    old, new = (WORD.findall(" ".join((text or "").split())) for text in (before, after))
    runs = differing_runs([word.strip() for word in old], [word.strip() for word in new])
    return _pieces(old, [run for run, _ in runs], context), _pieces(new, [run for _, run in runs], context)


def as_text(pieces: Iterable[Piece], opening: str = "", closing: str = "") -> str:
    return "".join(opening + text + closing if is_changed else text for text, is_changed in pieces)


def label(edit: Mapping[str, Any]) -> str:
    """Its part, and the link's text or the field's name."""
    return f"{edit['part']} “{_shortened(edit['name'], CONTEXT, 0)}”" if edit["name"] else str(edit["part"])


def edit_lines(edit: Mapping[str, Any]) -> Iterator[str]:
    """With marks as in `git diff --word-diff`."""
    old, new = marked(edit["before"], edit["after"])
    yield f"    {label(edit)}"
    yield from [f"      - {as_text(old, '[-', '-]')}"] if old else []
    yield from [f"      + {as_text(new, '{+', '+}')}"] if new else []


def _pieces(words: list[str], runs: list[slice], context: int) -> list[Piece]:
    pieces, end = [], 0
    for number, run in enumerate(runs[:MOST_CHANGES]):
        between, changed, end = "".join(words[end : run.start]), "".join(words[run]), run.stop
        between += " " if changed.startswith(" ") else ""
        pieces.append(Piece(_shortened(between, context if number else 0, context), False))
        pieces.append(Piece(_shortened(changed.removeprefix(" "), LONGEST_CHANGE * 2 // 3, LONGEST_CHANGE // 3), True))
    rest = " …" if runs[MOST_CHANGES:] else _shortened("".join(words[end:]), context, 0)
    return [piece for piece in (*pieces, Piece(rest, False)) if piece.text]


def _shortened(text: str, head: int, tail: int) -> str:
    """To about this many characters of its start and its end, in whole words."""
    if len(text) <= head + tail + CONTEXT // 2:
        return text
    start, end = text[:head], text[len(text) - tail :]
    start, end = start[: start.rfind(" ") + 1] if " " in start[1:] else start, end[max(0, end[:-1].find(" ")) :]
    return f"{start}…{end}"

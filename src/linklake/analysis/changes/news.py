"""What a run has to tell, as one short message. A page's text stays text in it, whatever markup a service knows."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from linklake.analysis.changes.marks import as_text, label, marked
from linklake.analysis.diff import Diff, Entry
from linklake.analysis.wording import count
from linklake.lake.crawls import now

ENTRIES, EDITS, CONTEXT, LONGEST_SIDE, LONGEST_BODY = 10, 2, 20, 120, 1700  # Discord takes 2,000 characters
# A site that stays away is told once, and a page that was not looked at is no change.
IS_NEWS = """
    change <> 'not_revisited'
    and not (change = 'site_unavailable' and regexp_matches(coalesce(before, ''), '^(down|turned_away)'))
"""
URL = re.compile(r"(https?://[^\s“”]+)")
IN_URL = re.compile(r"[@<>\[\]*`|\\]|__|~~")
MARKUP = re.compile(r"[@<>\[\]*`|\\~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#(?=[^\W\d])")
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


@dataclass
class News:
    is_compared: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    lines: list[str] = field(default_factory=list)  # of the first entries
    entries: int = 0
    failure: str | None = None
    has_recipients: bool = False
    created_at: datetime = field(default_factory=now)

    def add(self, other: "News") -> None:
        self.is_compared |= other.is_compared
        self.counts += other.counts
        self.lines += other.lines
        self.entries += other.entries

    @classmethod
    def of(cls, diff: Diff, is_compared: bool) -> "News":
        entries, total = diff.entries(ENTRIES, IS_NEWS)
        return cls(is_compared, Counter(diff.counts_where(IS_NEWS)), ["\n".join(_lines(e)) for e in entries], total)

    @property
    def outcome(self) -> str:
        if self.failure is not None:
            return "failed"
        return "changed" if self.counts else "unchanged" if self.is_compared else "not_compared"

    @property
    def title(self) -> str:
        parts = [f"{number:,} {change.replace('_', ' ')}" for change, number in self.counts.items()]
        return "linklake: " + (", ".join(["the run failed"] * (self.failure is not None) + parts) or "no change")

    @property
    def body(self) -> str:
        lines = [] if self.failure is None else [_inert(f"Failed: {self.failure[:500]}")]
        shown = 0
        while shown < len(self.lines) and (not shown or len("".join([*lines, self.lines[shown]])) < LONGEST_BODY):
            lines.append(self.lines[shown])
            shown += 1
        more = [f"And {self.entries - shown:,} more; linklake diff lists them."] if self.entries > shown else []
        return "\n".join(lines + more)


def _lines(entry: Entry) -> Iterator[str]:
    outcome = (
        f" ({_cut(entry.outcome.replace(' -> ', ' → '))})"
        if entry.outcome and entry.change not in ("added", "removed")
        else ""
    )
    subject = f"on {entry.pages:,} pages, such as {entry.urls[0]}" if entry.pages > 1 else entry.subject
    yield _inert(f"{entry.change.replace('_', ' ').capitalize()}: {subject}{outcome}")
    for edit in entry.edits[:EDITS]:
        old, new = (
            f"“{_cut(as_text(side))}”" if side else "nothing" for side in marked(edit["before"], edit["after"], CONTEXT)
        )
        yield _inert(f"  {label(edit)}: {old} → {new}")
    if more := len(entry.edits[EDITS:]) + entry.more_edits:
        yield f"  and {count(more, 'more edit')}"


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_SIDE or (URL.fullmatch(text) and len(text) < 500) else text[:LONGEST_SIDE] + "…"


def _inert(line: str) -> str:
    """A sign that can start a mention or markup becomes its full-width form, and in a URL its escape."""
    pieces = URL.split(CONTROLS.sub(" ", line))
    pieces[::2] = [MARKUP.sub(lambda sign: chr(ord(sign[0]) + 0xFEE0), text) for text in pieces[::2]]
    pieces[1::2] = [IN_URL.sub(lambda sign: "".join(f"%{ord(c):02X}" for c in sign[0]), url) for url in pieces[1::2]]
    return "".join(pieces)

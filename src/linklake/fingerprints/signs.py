"""Finding technologies by their signs. Of the hundreds of signs, only those whose word a page has are tried."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from string import ascii_lowercase, digits
from typing import NamedTuple

from linklake.fingerprints.places import Places

VERSION = r"(?P<version>\d{1,4}+(?:\.\d{1,5}+){0,3}+)"
EDGE = r"(?:(?<![a-z0-9])|(?![a-z0-9]))"  # not within a word
ANY_WORD = b""
TO_WORDS = bytes(byte if chr(byte) in ascii_lowercase + digits else 32 for byte in range(256))
ESCAPE_OR_SET = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")
INNER_GROUP = re.compile(r"\([^()]*\)")
PLAIN_START = re.compile(r"\^?((?:(?:[^\\.^$*+?{}()\[\]|]|\\\W)(?![*+?{]))*)")
MAX_EVIDENCE = 120


class Sign(NamedTuple):
    number: int  # in the order of the files
    technology: str
    pattern: re.Pattern[str]
    start: str  # the plain text that every match begins with, in lower case


@dataclass
class Rules:
    categories: dict[str, str] = field(default_factory=dict)
    implies: dict[str, list[str]] = field(default_factory=dict)
    signs: dict[str, dict[bytes, list[Sign]]] = field(default_factory=dict)  # by place, then by word
    count: int = 0

    def add_sign(self, technology: str, place: str, written: str) -> None:
        written = written.removeprefix("(?i)").replace("{version}", VERSION)
        re.compile(written)  # alone, so that an error gives the right position
        pattern, (start, word) = re.compile(f"{EDGE}(?:{written}){EDGE}", re.I | re.A), _start_and_word(written)
        self.count += 1
        self.signs.setdefault(place, {}).setdefault(word, []).append(Sign(self.count, technology, pattern, start))


def find_technologies(places: Places, rules: Rules) -> list[dict[str, str | None]]:
    found: dict[str, tuple[str | None, str]] = {}
    for place, lines in places.items():
        for name, match in _matches(lines, rules.signs.get(place, {})):
            version = match.groupdict().get("version") or None
            if name not in found or (version and not found[name][0]):
                found[name] = version, f"{place} {_excerpt(match)}"
    for name in (names := sorted(found)):
        for implied in rules.implies.get(name, ()):
            if implied not in found:
                found[implied] = None, f"implied by {name}"
                names.append(implied)
    return [
        {"technology": name, "category": rules.categories[name], "version": version, "evidence": evidence}
        for name, (version, evidence) in sorted(found.items())
    ]


def _matches(lines: list[str], signs: dict[bytes, list[Sign]]) -> Iterator[tuple[str, re.Match[str]]]:
    text = "\n".join(lines).lower()
    words = signs.keys() & [ANY_WORD, *_words(text)]
    likely = sorted(sign for word in words for sign in signs[word] if sign.start in text)
    pairs = [(line, line.lower()) for line in lines] if likely else []
    for _, technology, pattern, start in likely:
        for line, lowered in pairs:
            if start in lowered and (match := pattern.search(line)):
                yield technology, match
                if "version" not in pattern.groupindex or match["version"]:
                    break


def _words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(TO_WORDS).split()


def _start_and_word(pattern: str) -> tuple[str, bytes]:
    """The plain text that a pattern begins with, and the longest whole word in that. Either may be empty."""
    outline, groups = ESCAPE_OR_SET.sub("_", pattern), 1
    while groups:
        outline, groups = INNER_GROUP.subn("_", outline)
    if "|" in outline or not (plain := PLAIN_START.match(pattern)):
        return "", ANY_WORD
    start, rest = re.sub(r"\\(.)", r"\1", plain[1]).lower(), pattern[plain.end() :]
    may_go_on = start[-1:].isalnum() and rest and not rest.startswith(("$", r"\b"))
    return start, max(reversed(_words(start)[: -1 if may_go_on else None]), key=len, default=ANY_WORD)


def _excerpt(match: re.Match[str]) -> str:
    """A short line whole; of a long one, the part that matched."""
    start = 0 if len(match.string) <= MAX_EVIDENCE or match.start() < 40 else match.start()
    return " ".join(match.string[start : start + MAX_EVIDENCE].split())

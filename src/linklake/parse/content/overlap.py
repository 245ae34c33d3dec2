"""How much of a block another text holds."""

import re

WORD = re.compile(r"\w+")
SHINGLE = 4  # words


class Overlap:
    def __init__(self, text: str) -> None:
        words = words_of(text)
        self.words, self.shingles = set(words), set(_shingles(words, SHINGLE))
        # One or two words can be anywhere by chance, so they have to match a whole line, cell or label.
        pieces = {*text.split("\n"), *re.split(r"[\n|]|: | - ", text)}
        self.short = {*map(tuple, map(words_of, pieces)), *_shingles(words, SHINGLE - 1)} - {()}

    def share(self, words: list[str]) -> float:
        if len(words) < SHINGLE:
            return float(tuple(words) in self.short)
        if not self.words or sum(map(self.words.__contains__, words)) < SHINGLE:
            return 0
        shingles = _shingles(words, SHINGLE)
        return sum(map(self.shingles.__contains__, shingles)) / len(shingles)


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


def _shingles(words: list[str], size: int) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(size)), strict=False))

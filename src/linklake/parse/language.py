"""The language of a page, judged by CLD3 from pieces of prose spread over its whole text."""

import re
from collections.abc import Collection
from itertools import islice

import gcld3

PIECE = 50
FEW_PIECES, MANY_PIECES = 5, 24  # CLD3's time grows with the sample, so the larger one is for cases of doubt
CERTAIN = 0.99
PROSE_LINE, PROSE_TEXT = 60, 200  # shorter lines are mostly menus, which are often in another language
MIN_BYTES = 20  # CLD3 is sure of itself even about no text at all
SURE_BYTES, SURE_PROBABILITY = 60, 0.9  # a shorter sample needs this much
CODE_MARKS = frozenset("_/\\=<>{}@$#|")
ASCII_LETTERS = re.compile("[A-Za-z]+")
OTHER_SCRIPTS = re.compile("[\u0370-\u1cff\u3040-\ud7ff]+")  # Greek to Hangul, without Latin additions and symbols
CODES = {"iw": "he", "fil": "tl", "und": None}  # CLD3's, where they are not those of ISO 639-1

_detector = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=4 * MANY_PIECES * PIECE)


def language(text: str, code_lines: Collection[str] = ()) -> str | None:
    """An ISO 639 code, or None if unclear. `text` has one paragraph a line."""
    prose = _prose(text, code_lines)
    found = _detector.FindLanguage(sample := _main_script(_sample(prose, FEW_PIECES)))
    if found.probability < CERTAIN or len(sample) < PIECE:
        found = _detector.FindLanguage(sample := _main_script(_sample(prose, MANY_PIECES)))
    size = len("".join(islice(filter(str.isalpha, sample), SURE_BYTES)).encode())
    if size < MIN_BYTES or not found.is_reliable or (size < SURE_BYTES and found.probability < SURE_PROBABILITY):
        return None
    code: str = found.language
    return None if code.endswith("-Latn") else CODES.get(code, code)  # "zh-Latn" and its like mostly mean names


def _prose(text: str, code_lines: Collection[str]) -> str:
    lines = text.split("\n")
    # Some scripts say as much in a third of the characters.
    long = [line for line in lines if len(line) >= PROSE_LINE or (not line.isascii() and 3 * len(line) >= PROSE_LINE)]
    prose = " ".join([line for line in long if line not in code_lines] if code_lines else long)
    if len(prose) >= PROSE_TEXT:
        return prose
    rest = " ".join([line for line in lines if line not in code_lines])
    return rest if len(rest) >= PROSE_LINE else " ".join(lines)  # mail archives and RFCs put their prose in <pre>


def _sample(prose: str, pieces: int) -> str:
    """Evenly spaced pieces, without cut words, paths and identifiers."""
    if len(prose) <= pieces * PIECE:
        words = prose.split()
    else:
        step, words = len(prose) // pieces, []
        for start in range((step - PIECE) // 2, step * pieces, step):
            piece = prose[start : start + PIECE].split()
            words += piece[1:-1] if len(piece) > 5 else piece
    return " ".join([word for word in words if CODE_MARKS.isdisjoint(word) or not word.isascii()])


def _main_script(sample: str) -> str:
    """Text in other scripts is full of Latin names and terms, which would mislead CLD3. The reverse is rare."""
    if sample.isascii():
        return sample
    other = len("".join(OTHER_SCRIPTS.findall(sample)).encode())
    return ASCII_LETTERS.sub(" ", sample) if 3 * other > len(sample.encode()) else sample

"""The language of a page, judged by CLD3 from pieces of prose spread over its whole text."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice

import gcld3

PIECE = 50
FEW_PIECES, MANY_PIECES = 5, 24  # CLD3's time grows with the sample, so the larger one is for cases of doubt
CERTAIN = 0.99
PROSE_LINE, PROSE_TEXT = 60, 200  # shorter lines are mostly menus, which are often in another language
MIN_BYTES, MIN_LATIN_BYTES = 20, 60  # of letters; another script narrows the choice
PART, LIKELY = 200, 0.9  # the characters of one vote, and the probability from which it counts
LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?![a-z])", re.I)
FILLER = re.compile(r"lorem ipsum|dolor sit amet|adipiscing|ullamco|voluptate velit|cupidatat", re.I)
NO_WORD = re.compile("[\x80-\x9f\u2061-\u2064\ufffd]|[ÂÃ][\xa0-\xbf]|â€")  # such as UTF-8 that was read as Latin-1
CODE_MARKS = frozenset("_/\\=<>{}@$#|")
ASCII_LETTERS = re.compile("[A-Za-z]+")
OTHER_SCRIPTS = re.compile("[\u0370-\u1cff\u3040-\ud7ff]+")  # Greek to Hangul, without Latin additions and symbols
CODES = {"iw": "he", "fil": "tl", "und": None, "zxx": None, "mul": None}  # those that ISO 639-1 lacks

_detector = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=4 * MANY_PIECES * PIECE)


def language(text: str, code_lines: Collection[str] = (), declared: str | None = None) -> str | None:
    """An ISO 639 code. Where the text does not tell, the declared one or None. `text` has one paragraph a line."""
    prose, own = _prose(text, code_lines), _declared(declared)
    code, probability = _judge(_sample(prose, FEW_PIECES))
    if code and code == (own or "en") and probability >= CERTAIN:
        return code
    # One odd word can turn CLD3's answer, so all other cases go to a vote between parts of a larger sample.
    sample = _sample(prose, MANY_PIECES)
    parts = max(1, len(sample) // PART)
    samples = (sample[n * len(sample) // parts : (n + 1) * len(sample) // parts] for n in range(parts))
    votes = Counter(code for code, chance in map(_judge, samples) if code and (chance >= LIKELY or code == own))
    for code, count in votes.most_common(1):
        if 2 * count > parts or (count > 1 and 2 * count > votes.total() and own not in votes):
            return code
    return own


def _judge(sample: str) -> tuple[str | None, float]:
    found = _detector.FindLanguage(sample := _main_script(sample))
    size = len("".join(islice(filter(str.isalpha, sample), MIN_LATIN_BYTES)).encode())
    # CLD3 is sure of itself even about no text at all. "zh-Latn" and its like mostly mean names.
    if size < (MIN_BYTES if OTHER_SCRIPTS.search(sample) else MIN_LATIN_BYTES) or found.language.endswith("-Latn"):
        return None, 0
    return CODES.get(found.language, found.language), found.probability


def _declared(tag: str | None) -> str | None:
    found = LANGUAGE_TAG.match(tag or "")
    return CODES.get(found[0].lower(), found[0].lower()) if found else None


def _prose(text: str, code_lines: Collection[str]) -> str:
    lines = text.split("\n")
    if "orem ipsum" in text or "orem Ipsum" in text:
        lines = [line for line in lines if not FILLER.search(line)]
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
    return " ".join([w for w in words if (CODE_MARKS.isdisjoint(w) if w.isascii() else not NO_WORD.search(w))])


def _main_script(sample: str) -> str:
    """Text in other scripts is full of Latin names and terms, which would mislead CLD3. The reverse is rare."""
    if sample.isascii():
        return sample
    other = len("".join(OTHER_SCRIPTS.findall(sample)).encode())
    return ASCII_LETTERS.sub(" ", sample) if 3 * other > len(sample.encode()) else sample

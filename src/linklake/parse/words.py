"""Counts words, also in the scripts that put no spaces between them."""

import math
import re

# Han and kana. Word processors count each of these characters as a word.
BY_CHARACTER = "\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9d\U00020000-\U0003ffff"
BY_LENGTH = "\u0e01-\u0fff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese and Khmer
WORD_LENGTH = 4  # an estimate for those, in characters
UNSPACED = re.compile(f"([{BY_CHARACTER}]+)|([{BY_LENGTH}]+)")
ANY_UNSPACED = re.compile(f"[{BY_CHARACTER}{BY_LENGTH}]")
ASCII = bytes(range(128))  # deleting these is much quicker than searching through them
SPACED_WORD = re.compile(r"\w[^\s\u3000-\u303f\uff01\uff0c\uff1a\uff1b\uff1f]*")  # up to a space or CJK punctuation


def count_words(text: str) -> int:
    """Of a text that has single spaces and line breaks between its words."""
    if text.isascii() or not ANY_UNSPACED.search(text.encode().translate(None, ASCII).decode()):
        return text.count(" ") + text.count("\n") + bool(text)
    unspaced = sum(len(each) + math.ceil(len(run) / WORD_LENGTH) for each, run in UNSPACED.findall(text))
    return unspaced + len(SPACED_WORD.findall(UNSPACED.sub(" ", text)))

"""Hashes the five-word shingles of many texts at once. For speed, no word becomes a Python object."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

WORDS = 5
SPACE = 32
BLANKS = bytes(max(byte, SPACE) for byte in range(256))  # control characters part words too
LOWER_CASE = np.uint64(0x2020202020202020)
MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
ODD, OTHER_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def shingles(texts: Sequence[bytes]) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """Of UTF-8 texts: the hashes, and the number of each one's text, which is len(texts) if it spans two."""
    padded = [_long_enough(text) for text in texts]
    data = np.frombuffer(b" ".join([b"", *padded, b" " * 8]), np.uint8)
    starts, ends = _words(data)
    text_ends = np.searchsorted(starts, np.cumsum([len(text) + 1 for text in padded]))
    hashes = _shingle_hashes(_word_hashes(data, starts, ends))
    owners = np.repeat(np.arange(len(texts)), np.diff(text_ends, prepend=0))
    owners[(text_ends[:, None] - np.arange(1, WORDS)).ravel()] = len(texts)  # these run on into the next text
    return hashes, owners[: len(hashes)]


def _long_enough(text: bytes) -> bytes:
    """A text of fewer words than a shingle is one shingle."""
    if len(text[:200].translate(BLANKS).split(None, WORDS)) >= WORDS:
        return text
    return text + b" ." * (WORDS - len(text.translate(BLANKS).split(None, WORDS)))


def _words(data: NDArray[np.uint8]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each starts and ends. In scripts without spaces, each character is one."""
    in_word = data > SPACE
    edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
    if data.max() >= 0xE0:
        leads = np.flatnonzero(data >= 0xE0)
        first, second = data[leads], data[leads + 1]
        han_or_kana, thai_or_lao = (first >= 0xE3) & (first <= 0xE9), (first == 0xE0) & (second >= 0xB8)
        if len(cuts := leads[(han_or_kana | thai_or_lao) & in_word[leads - 1]]):
            edges = np.sort(np.concatenate([edges, cuts, cuts]), kind="stable")
    return edges[::2], edges[1::2]


def _word_hashes(data: NDArray[np.uint8], starts: NDArray[np.intp], ends: NDArray[np.intp]) -> NDArray[np.uint64]:
    """Eight bytes at a time, whatever their ASCII case. Few words need more than one round."""
    eights: NDArray[np.uint64] = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    sizes = ends - starts
    hashes = _mixed((eights[starts] | LOWER_CASE) & MASKS.take(sizes, mode="clip"))
    longer = np.flatnonzero(sizes > 8)
    for done in range(8, 128, 8):
        if not len(longer):
            break
        left = sizes[longer] - done
        piece = (eights[starts[longer] + done] | LOWER_CASE) & MASKS.take(left, mode="clip")
        hashes[longer] = _mixed(hashes[longer] + piece)
        longer = longer[left > 8]
    return hashes


def _shingle_hashes(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    count = len(words) - WORDS + 1
    hashes = words[:count].copy()
    for place in range(1, WORDS):
        hashes *= OTHER_ODD
        hashes += words[place : place + count]
    return _mixed(hashes)


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values *= ODD
    values ^= values >> np.uint64(32)
    return values

"""MinHash with one permutation: each shingle falls into one bin, and a text's signature has each bin's least."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from linklake.analysis.near_duplicates.shingles import OTHER_ODD, shingles

THRESHOLD = 0.8
BIN_BITS = 9
BINS = 1 << BIN_BITS  # at the threshold, a standard error of 0.018 for long texts and less for short ones
EMPTY = np.uint16(0xFFFF)
BANDS, ROWS = 21, 6  # a pair at the threshold agrees in some band with a chance of 99.8%
FOLD = 4  # bins to a band's row, so that short texts fill the rows too
PAIRS_AT_ONCE = 512  # which fit the processor's cache

Signatures = NDArray[np.uint16]


def signatures(texts: Sequence[bytes]) -> Signatures:
    hashes, owners = shingles(texts)
    least = np.full((len(texts) + 1) * BINS, EMPTY)
    owners <<= BIN_BITS
    owners += (hashes >> np.uint64(64 - BIN_BITS)).view(np.intp)
    np.minimum.at(least, owners, hashes.astype(np.uint16))
    return least.reshape(-1, BINS)[:-1]


def groups(signed: Signatures) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """For each text: the first text that a chain of similar pairs joins it to, and its best similarity, or else 0."""
    left, right = _candidates(signed)
    similarity = np.zeros(len(left))
    for start in range(0, len(left), PAIRS_AT_ONCE):
        some = slice(start, start + PAIRS_AT_ONCE)
        similarity[some] = _similarity(signed[left[some]], signed[right[some]])
    near = similarity >= THRESHOLD
    best = np.zeros(len(signed))
    for side in (left, right):
        np.maximum.at(best, side[near], similarity[near])
    return _components(len(signed), left[near], right[near]), best


def _candidates(signed: Signatures) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Of the texts that agree in a band, each is paired only with the one before it and with the first."""
    size, rows = len(signed), signed.reshape(len(signed), FOLD, -1).min(axis=1)
    weights = np.cumprod(np.full(ROWS, OTHER_ODD))
    keys = [rows[:, band * ROWS : (band + 1) * ROWS].astype(np.uint64) @ weights for band in range(BANDS)]
    blank, pairs = np.full(ROWS, EMPTY).astype(np.uint64) @ weights, []
    for band, key in enumerate(keys):
        order = np.lexsort((keys[band - 1], key))  # so that the most alike are next to each other
        ordered = key[order]
        later = np.flatnonzero((ordered[1:] == ordered[:-1]) & (ordered[1:] != blank)) + 1
        for others in (order[later - 1], order[np.searchsorted(ordered, ordered[later])]):
            pairs.append(np.minimum(others, order[later]) * size + np.maximum(others, order[later]))
    codes = np.sort(np.concatenate(pairs))
    return np.divmod(codes[np.diff(codes, prepend=-1) != 0], size)


def _similarity(these: Signatures, those: Signatures) -> NDArray[np.float64]:
    """Jaccard's, estimated as the share of equal bins among those that either text fills."""
    unused = _count((these & those) == EMPTY)
    shares: NDArray[np.float64] = (_count(these == those) - unused) / np.maximum(1, BINS - unused)
    return shares


def _count(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Eight flags at a time: as one number, their bytes add up without a carry while BINS is under 2,048."""
    eights = flags.view(np.uint64).sum(axis=1, dtype=np.uint64)
    counts: NDArray[np.intp] = eights.view(np.uint8).reshape(-1, 8).sum(axis=1, dtype=np.intp)
    return counts


def _components(size: int, left: NDArray[np.intp], right: NDArray[np.intp]) -> NDArray[np.intp]:
    """Importing scipy for this would take longer than all the rest on most lakes."""
    first = np.arange(size)
    while (first[left] != first[right]).any():
        np.minimum.at(first, np.maximum(first[left], first[right]), np.minimum(first[left], first[right]))
        while (first[first] != first).any():
            first = first[first]
    return first

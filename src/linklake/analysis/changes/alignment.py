"""Which parts of two sequences differ, and which of the differing ones belong together."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

T = TypeVar("T")
MOST_PAIRS = 4_000_000  # difflib's time grows faster than this product of the two lengths
WINDOW, LEAST_SHARED = 10, 0.3  # for blocks that are alike: how far apart, and their share of common words


def differing_runs(old: Sequence[str], new: Sequence[str]) -> list[tuple[slice, slice]]:
    """The stretch of each that stands for the other's, in order. If there is too much to align, it is one."""
    start = common_length(old, new)
    end = common_length(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) * len(new) > MOST_PAIRS:
        return [(slice(start, start + len(old)), slice(start, start + len(new)))]
    return [
        (slice(start + old_start, start + old_end), slice(start + new_start, start + new_end))
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def take_pairs(old: list[T], new: list[T], key: Callable[[T], Hashable]) -> list[tuple[T, T]]:
    """Those with the same key, first with first. They leave the lists."""
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for place, item in enumerate(new if old else ()):
        waiting[key(item)].append(place)
    partners = {place: found.popleft() for place, item in enumerate(old) if waiting and (found := waiting[key(item)])}
    return _take(old, new, partners)


def take_alike(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    """The blocks that share many words, in order. They leave the lists."""
    words, partners, start = [set(block.lower().split()) for block in new], {}, 0
    for place, block in enumerate(old):
        own = set(block.lower().split())
        shares = [len(own & other) / (len(own | other) or 1) for other in words[start : start + WINDOW]]
        if max(shares, default=0) >= LEAST_SHARED:
            partners[place] = start + shares.index(max(shares))
            start = partners[place] + 1
    return _take(old, new, partners)


def the_rest(old: list[T], new: list[T]) -> Iterator[tuple[T | None, T | None]]:
    """As many on both sides have taken each other's places. Otherwise they were removed and added."""
    if len(old) == len(new):
        yield from zip(old, new, strict=True)
    else:
        yield from ((item, None) for item in old)
        yield from ((None, item) for item in new)


def _take(old: list[T], new: list[T], partners: dict[int, int]) -> list[tuple[T, T]]:
    pairs, taken = [(old[place], new[partner]) for place, partner in partners.items()], set(partners.values())
    old[:] = [item for place, item in enumerate(old) if place not in partners]
    new[:] = [item for place, item in enumerate(new) if place not in taken]
    return pairs


def common_length(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (place for place, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))

"""From a lake's stored texts to their groups."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from linklake.analysis.near_duplicates import minhash
from linklake.analysis.near_duplicates.menus import Menus, Page
from linklake.lake.bodies import read_texts
from linklake.lake.catalog import Catalog

BYTES_AT_ONCE = 500_000  # numpy is quickest on what fits the processor's cache
THREADS, MOST_WAITING = 2, 32


def find_groups(catalog: Catalog, pages: Sequence[Page]) -> list[dict[str, object]]:
    """For each text with more than menus: its group, and its similarity to the nearest other, or 0 if none is near."""
    menus, numbers = Menus(pages), {page.content_hash: number for number, page in enumerate(pages)}
    menus.learn(read_texts(catalog, menus.sampled))
    signed = np.full((len(pages), minhash.BINS), minhash.EMPTY)
    contents = ((numbers[key], menus.without(pages[numbers[key]], text)) for key, text in read_texts(catalog, numbers))
    _sign(_batches(contents), signed)
    firsts, similarities = minhash.groups(signed)
    return [
        {"text_hash": pages[number].text_hash, "first": int(firsts[number]), "similarity": float(similarities[number])}
        for number in np.flatnonzero(signed.min(axis=1) != minhash.EMPTY).tolist()
    ]


def _sign(batches: Iterable[dict[int, bytes]], signed: minhash.Signatures) -> None:
    """numpy works on other threads, while this one reads the next texts."""

    def sign(batch: dict[int, bytes]) -> None:
        signed[list(batch)] = minhash.signatures(list(batch.values()))

    with ThreadPoolExecutor(THREADS) as threads:
        waiting: deque[Future[None]] = deque()
        for batch in batches:
            waiting.append(threads.submit(sign, batch))
            if len(waiting) > MOST_WAITING:
                waiting.popleft().result()
        for future in waiting:
            future.result()


def _batches(texts: Iterable[tuple[int, bytes]]) -> Iterator[dict[int, bytes]]:
    batch, size = {}, 0
    for number, text in texts:
        if text:
            batch[number], size = text, size + len(text)
        if size >= BYTES_AT_ONCE:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch

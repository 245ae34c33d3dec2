import itertools
import random

import numpy as np
import pytest

from linklake.analysis.near_duplicates import finder, function, minhash
from support.lakes import Crawled
from support.written import write_lake

HAN = [chr(0x4E00 + n) for n in range(2_000)]


def words(seed, count):
    return [f"a-long-word-{n}" for n in random.Random(seed).sample(range(10**6), count)]


def jaccard(*texts):
    one, other = ({tuple(text[n : n + 5]) for n in range(len(text) - 4)} for text in texts)
    return len(one & other) / len(one | other)


def grouped(*texts):
    firsts, similarities = minhash.groups(minhash.signatures([text.encode() for text in texts]))
    return firsts.tolist(), similarities.tolist()


@pytest.mark.parametrize("size", [30, 300, 5_000])
def test_similarity_is_near_exact_jaccard(size):
    for seed, share in enumerate([0.01, 0.04, 0.07, 0.2, 0.3, 0.6] * 5):
        one, changed = words(seed, size), max(1, int(size * share))
        other = one[changed:] + words(-1 - seed, changed)
        exact, (_, (found, _)) = jaccard(one, other), grouped(" ".join(one), "\n".join(other))
        assert found == (pytest.approx(exact, abs=0.05) if exact > 0.8 else 0)


def test_case_spaces_short_texts_and_scripts_without_spaces():
    chinese = "".join(random.Random(0).choices(HAN, k=300))
    texts = ["One two  three four five six", "one\nTWO three four five six", "short", "Short", "other", "\x02"]
    assert grouped(*texts, chinese, chinese[:150] + "好" + chinese[150:], chinese[::-1])[0] == [
        0,
        0,
        2,
        2,
        4,
        5,
        6,
        6,
        8,
    ]


def test_the_pairs_that_are_compared_grow_with_the_pages():
    shared = " ".join(words(0, 60))
    signed = minhash.signatures([f"{shared} {n}".encode() for n in range(3_000)])
    assert len(minhash._candidates(signed)[0]) <= 2 * minhash.BANDS * len(signed)
    assert np.unique(minhash.groups(signed)[0]).tolist() == [0]


def lake_of(path, texts):
    pages = [
        {"url": f"http://a.test/{name}", "kind": "html", "status": 200, "depth": len(name)}
        | dict.fromkeys(("content_hash", "text_hash"), str(hash(text)))
        for name, text in texts.items()
    ]
    write_lake(path, pages=pages, bodies=[{"content_hash": str(hash(t)), "text": t} for t in set(texts.values())])
    return Crawled(path)


def groups_of(lake):
    return lake.column("select list(url[15:] order by url) from near_duplicates group by group_id order by group_id")


def test_unmarked_menus_make_no_duplicates_and_shared_paragraphs_are_no_menus(tmp_path):
    menu, paragraph = " ".join(words("menu", 400)), " ".join(words("paragraph", 100))
    sidebar = "\n".join(words("sidebar", 300))
    texts = {"": "home"} | {f"docs/{n}": f"{sidebar}\n{' '.join(words(n, 10))}" for n in range(9)}
    texts |= {f"towns/{n}": f"{paragraph}\nin town {n}" for n in range(9)} | {"copy": "home"}
    lake = lake_of(tmp_path, {name: f"{menu}\n{text}" for name, text in texts.items()})
    assert groups_of(lake) == [["", "copy"], [f"towns/{n}" for n in range(9)]]


def test_groups_are_found_only_when_asked_for_and_then_kept(tmp_path, monkeypatch):
    calls, find_groups = itertools.count(), finder.find_groups
    monkeypatch.setattr(finder, "find_groups", lambda *given: (next(calls), find_groups(*given))[1])
    monkeypatch.setattr(function, "WORTH_CACHING", 2)
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache := tmp_path / "cache"))
    text = " ".join(words(0, 100))
    lake = lake_of(tmp_path, {"a": text, "b": f"{text} more"})
    lake.sql("from audit where rule <> 'near_duplicate'")
    assert not cache.exists()
    assert groups_of(lake) == groups_of(lake) == [["a", "b"]]
    next(cache.rglob("*.json")).write_text("damaged")
    assert groups_of(lake) == [["a", "b"]]
    assert groups_of(lake_of(tmp_path, {"a": text, "b": "changed"})) == []
    assert next(calls) == 3

"""Pages of WCXB, a public benchmark of main text, in two fixed halves."""

import hashlib
import json
import lzma
import re
import sys
from collections import Counter
from pathlib import Path

FILE = Path(__file__).resolve().parents[3] / "shared/data/wcxb/pages.jsonl.xz"


def halves():
    """The pages that rules and weights may be fitted on, and those that are held out."""
    if not FILE.exists():
        sys.exit(f"This benchmark needs WCXB's pages in {FILE}; docs/content.md gives the format.")
    both = [], []
    with lzma.open(FILE) as file:
        for page in map(json.loads, file):
            both[hashlib.sha256(page["id"].encode()).digest()[0] % 2].append(page)
    return both


def fitted_pages():
    """The first half, and all of a second file."""
    with lzma.open(FILE.with_name("more-pages.jsonl.xz")) as file:
        return halves()[0] + list(map(json.loads, file))


def _words(text):
    return Counter(re.findall(r"\w+", (text or "").lower()))


def word_precision(found, right):
    return (_words(found) & _words(right)).total() / max(1, _words(found).total())


def word_f1(found, right):
    ours, theirs = _words(found), _words(right)
    size = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / size if size else 1.0

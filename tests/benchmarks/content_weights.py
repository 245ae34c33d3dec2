"""Fits the weights that score blocks: `uv run python tests/benchmarks/content_weights.py`, after a feature changes."""

import json
from pathlib import Path

import numpy as np
from scipy.special import expit
from wcxb import halves

from linklake.parse.content.blocks import split_page
from linklake.parse.content.extraction import extract_text
from linklake.parse.content.features import Describer
from linklake.parse.content.overlap import Overlap, words_of
from linklake.parse.content.statements import read_statements
from linklake.parse.tree import Tree

OUT = Path(__file__).parents[2] / "src/linklake/parse/content/weights.json"
PENALTY = 0.67  # on the squares of the weights; chosen by cross-validation within the fitted half


def examples(labelled):
    """Each block's features, whether it is content, and its weight, such that pages count about equally."""
    tree, right = Tree(labelled["html"]), labelled["main_text"] or ""
    page, size = split_page(tree.body), len(words_of(right))
    if not (page.blocks and size):
        return
    describer = Describer(page, extract_text(labelled["html"], page), read_statements(tree))
    shares = list(map(Overlap(right).share, describer.words))
    if sum(share * block.words for share, block in zip(shares, page.blocks, strict=True)) < 0.4 * size:
        return  # most of the answer is not in the HTML
    for features, share, block in zip(describer.describe(), shares, page.blocks, strict=True):
        yield {"bias": 1, **features}, share > 0.4, block.words / (size + 100)


def fit(rows, labels, importance):
    """Logistic regression by Newton's method."""
    names = sorted({name for row in rows for name in row})
    values = np.array([[row.get(name, 0) for name in names] for row in rows])
    weights, penalty = np.zeros(len(names)), np.array([0 if name == "bias" else PENALTY for name in names])
    for _ in range(12):
        guess = expit(values @ weights)
        gradient = values.T @ (importance * (guess - labels)) + penalty * weights
        curvature = (values.T * (importance * guess * (1 - guess))) @ values + np.diag(penalty)
        weights -= np.linalg.solve(curvature, gradient)
    return dict(zip(names, weights.round(2).tolist(), strict=True))


if __name__ == "__main__":
    rows, labels, importance = zip(*(example for page in halves()[0] for example in examples(page)), strict=True)
    OUT.write_text(json.dumps(fit(rows, np.array(labels), np.array(importance)), indent=2) + "\n")

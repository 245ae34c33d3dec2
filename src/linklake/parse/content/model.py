"""Each block's chance of being content, by the decision trees that tests/benchmarks/content_weights.py fits."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from linklake.parse.content.features import Features, Values

DEPTH = 6
ROWS_AT_ONCE = 500


class Forest:
    """A stored tree is a score, or [feature, threshold, tree up to it, tree above it]. The trees' scores add up."""

    def __init__(self, names: list[str], trees: list[Any]) -> None:
        self.names = names
        nodes, rows = list(trees), []
        for number, node in enumerate(nodes):  # which grows, so that a node's two children lie side by side
            if isinstance(node, list):
                rows.append((node[0], node[1], len(nodes), 0.0))
                nodes += node[2:]
            else:
                rows.append((0, np.inf, number, node))
        self.feature, self.threshold, self.child, self.score = map(np.array, zip(*rows, strict=True))
        self.roots = np.arange(len(trees))

    def probabilities(self, features: Features, wanted: Values) -> Values:
        """0 for the blocks that are not wanted, which on most pages are the most."""
        matrix, chances = as_matrix(features, self.names)[wanted], np.zeros(len(wanted))
        scores = [self._scores(matrix[start : start + ROWS_AT_ONCE]) for start in range(0, len(matrix), ROWS_AT_ONCE)]
        chances[wanted] = 1 / (1 + np.exp(-np.concatenate(scores)))
        return chances

    def _scores(self, matrix: Values) -> Any:
        nodes, starts = self.roots, np.arange(0, matrix.size, len(self.names))[:, None]
        for _ in range(DEPTH):
            nodes = self.child[nodes] + (matrix.take(starts + self.feature[nodes]) > self.threshold[nodes])
        return self.score[nodes].sum(axis=1)


@cache
def fitted() -> Forest:
    return Forest(**json.loads(files(__package__).joinpath("weights.json").read_text()))


def as_matrix(features: Features, names: list[str]) -> Values:
    """A row for each block."""
    matrix = np.empty((np.size(features["words"]), len(names)))
    for column, name in zip(matrix.T, names, strict=True):
        column[:] = features[name]
    return matrix

"""Fits the trees that score blocks: `uv run --group fitting python tests/benchmarks/content_weights.py`."""

import json
from collections import Counter
from pathlib import Path

import lightgbm
import numpy as np
from wcxb import fitted_pages

from linklake.parse.content.blocks import split_page
from linklake.parse.content.exclusions import LONG_BLOCK, navigation
from linklake.parse.content.features import Describer
from linklake.parse.content.model import DEPTH, as_matrix
from linklake.parse.content.overlap import Overlap, words_of
from linklake.parse.content.statements import read_statements
from linklake.parse.content.structure import describe_structure
from linklake.parse.tree import Tree

OUT = Path(__file__).parents[2] / "src/linklake/parse/content/weights.json"
TREES, SHORTENED_WEIGHT = 300, 0.3
# Many of the answers are cut short or arbitrary, so the trees are small and their thresholds random.
PARAMETERS = {
    "objective": "binary", "learning_rate": 0.08, "num_leaves": 20, "max_depth": DEPTH, "min_data_in_leaf": 60,
    "feature_fraction": 0.25, "max_bin": 31, "lambda_l2": 30, "extra_trees": True,
    "num_threads": 1, "force_col_wise": True, "verbose": -1,
}  # fmt: skip


def example(labelled, weight=1):
    """The blocks' features, whether each is content, and its weight, such that pages count about equally."""
    tree, right = Tree(labelled["html"]), labelled["main_text"] or ""
    page, size = split_page(tree), len(words_of(right))
    if not (page.blocks and size):
        return None
    describer = Describer(page, read_statements(tree))
    shares = np.array(list(map(Overlap(right).share, describer.words)))
    if shares @ describer.sizes < 0.4 * size:
        return None  # most of the answer is not in the HTML
    excluded = navigation(describer)
    copies = Counter(block.text for block, is_out in zip(page.blocks, excluded, strict=True) if not is_out)
    weights = describer.sizes * np.logical_not(excluded) / (size + 100)
    weights /= [max(1, copies[block.text]) if block.words >= LONG_BLOCK else 1 for block in page.blocks]
    features = describer.describe() | describe_structure(describer, excluded)
    return features, shares > 0.4, weight * weights / max(1, weights.sum() / 3)


def shortened(labelled):
    """An article with only the start of its text. WCXB's are long, and news often has less text than surroundings."""
    tree, right = Tree(labelled["html"]), Overlap(labelled["main_text"] or "")
    blocks = [block for block in split_page(tree).blocks if right.share(words_of(block.text)) > 0.4]
    count = np.searchsorted(np.cumsum([block.words for block in blocks]), 150 + len(labelled["html"]) % 400) + 1
    for block in blocks[count:]:
        if block.owner.end - block.owner.start == 1:
            block.owner.node.extract()
    left = blocks[:count] + [block for block in blocks[count:] if block.owner.end - block.owner.start > 1]
    return labelled | {"html": tree.document.html, "main_text": "\n".join(block.text for block in left)}


def examples_of(labelled):
    short = labelled["type"] == "article" and example(shortened(labelled), SHORTENED_WEIGHT)
    return list(filter(None, (example(labelled), short)))


def fit(examples):
    features, labels, weights = zip(*examples, strict=True)
    names = sorted(features[0])
    values, labels, weights = map(np.concatenate, ([as_matrix(page, names) for page in features], labels, weights))
    used = weights > 0
    data = lightgbm.Dataset(values[used], labels[used], weight=weights[used] / weights[used].mean() / 2)
    trees = lightgbm.train(PARAMETERS, data, TREES).dump_model()["tree_info"]
    return {"names": names, "trees": [stored(tree["tree_structure"]) for tree in trees]}


def stored(node):
    if "leaf_value" in node:
        return round(node["leaf_value"], 3)
    return [node["split_feature"], round(node["threshold"], 5), stored(node["left_child"]), stored(node["right_child"])]


def write(forest):
    trees = ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in forest["trees"])
    OUT.write_text(f'{{"names": {json.dumps(forest["names"])},\n"trees": [\n{trees}\n]}}\n')


if __name__ == "__main__":
    write(fit([each for page in fitted_pages() for each in examples_of(page)]))

"""
LightGBM's predictions for many rows, without walking the trees (the QuickScorer method).
A cut that a row exceeds rules out the leaves on its left. What all of a feature's cuts rule out is
one table look-up, and the row's leaf in each tree is the leftmost that remains.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from skysieve.arrays import Array, in_blocks, sigmoid, softmax

LINKS = {
    "regression": lambda raw: raw[:, 0],
    "binary": lambda raw: sigmoid(raw * [-1, 1]),
    "multiclass": softmax,
}


class LeafMasks:
    def __init__(self, model: dict[str, Any], link: str) -> None:
        trees, self.outputs, self.link = model["tree_info"], model["num_tree_per_iteration"], LINKS[link]
        leaves = max(tree["num_leaves"] for tree in trees)
        self.kind = np.min_scalar_type(2**leaves - 1)
        self.values = np.zeros((len(trees), leaves))
        cuts: dict[int, list[tuple[float, int, int]]] = {}

        def walk(node: dict[str, Any], tree: int, first: int) -> int:
            """Number the node's leaves from `first`, and return the next number."""
            if "leaf_value" in node:
                self.values[tree, first] = node["leaf_value"]
                return first + 1
            middle = walk(node["left_child"], tree, first)
            cuts.setdefault(node["split_feature"], []).append((node["threshold"], tree, 2**middle - 2**first))
            return walk(node["right_child"], tree, middle)

        for index, tree in enumerate(trees):
            walk(tree["tree_structure"], index, 0)
        self.tables = {}
        for feature, found in cuts.items():
            thresholds, owners, left = zip(*found, strict=True)
            edges, place = np.unique(thresholds, return_inverse=True)
            ruled_out = np.zeros((len(edges) + 1, len(trees)), self.kind)
            np.bitwise_or.at(ruled_out, (place + 1, owners), np.array(left, self.kind))
            self.tables[feature] = edges, np.bitwise_or.accumulate(ruled_out)

    def __call__(self, X: Array) -> Array:
        trees, leaves = self.values.shape
        starts, sums = np.arange(trees) * leaves, np.tile(np.eye(self.outputs), (trees // self.outputs, 1))

        def block(bins: Array) -> Array:
            ruled_out = np.zeros((len(bins), trees), self.kind)
            for column, (_, table) in zip(bins.T, self.tables.values(), strict=True):
                ruled_out |= table[column]
            leaf = np.bitwise_count(ruled_out & ~(ruled_out + 1))  # the run of ones at the low end
            return self.values.take(leaf + starts) @ sums

        bins = np.empty((len(X), len(self.tables)), int)
        for column, (feature, (edges, _)) in zip(bins.T, self.tables.items(), strict=True):
            column[:] = np.searchsorted(edges, X[:, feature])
        return self.link(in_blocks(block, bins, 128))


@lru_cache(maxsize=8)
def leaf_masks(estimator: Any, rounds: int | None) -> LeafMasks | None:
    """None for a kind of model that only LightGBM itself can evaluate."""
    options = estimator.get_params()
    plain = options["boosting_type"] == "gbdt" and not options.get("linear_tree") and options["num_leaves"] <= 64
    if not plain or estimator.objective_ not in LINKS:
        return None
    return LeafMasks(estimator.booster_.dump_model(num_iteration=rounds), estimator.objective_)

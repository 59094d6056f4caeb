"""
scikit-learn's trees and forests, evaluated a level at a time for many rows. Its own walk waits on a
mispredicted branch at most nodes; here no branch depends on a row.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import uint64

from skysieve.core.arrays import Array
from skysieve.models.compiling import kernel
from skysieve.stats.weighted import quantile

ROWS = 1024  # at a time: they stay in the cache with one tree
LEVELS = 4  # between looks at which rows have arrived; they are taken two at a time


@kernel()
def _sum_leaves(X: Array, roots: Array, depths: Array, cut: Array, links: Array, values: Array, out: Array) -> None:
    """A link has a node's left child in its upper half and its feature in the lower, so one load fetches both."""
    width, flat, half, lower = uint64(X.shape[1]), X.ravel(), uint64(32), uint64(2**32 - 1)
    rows, nodes, leaves = np.empty(ROWS, np.uint32), np.empty(ROWS, np.uint32), np.empty(ROWS, np.uint32)
    for start in range(0, len(X), ROWS):
        count, block = min(ROWS, len(X) - start), flat[start * X.shape[1] :]
        for root, depth in zip(roots, depths):  # noqa: B905  (numba has no `strict`)
            for row in range(count):
                rows[row], nodes[row] = row, root
            walking, levels = uint64(count), depth
            while walking:
                for _ in range(levels // 2):
                    for index in range(walking):
                        node, first = uint64(nodes[index]), uint64(rows[index]) * width
                        for _ in range(2):
                            link = links[node]
                            node = (link >> half) + uint64(block[first + (link & lower)] > cut[node])
                        nodes[index] = node
                still = uint64(0)
                for index in range(walking):
                    own, reached = rows[index], nodes[index]
                    rows[still], nodes[still], leaves[own] = own, reached, reached
                    still += uint64(links[reached] >> half != reached)
                walking, levels = still, LEVELS
            for column in range(len(values)):
                for row in range(count):
                    out[column, uint64(start + row)] += values[column, leaves[row]]


def _pack(tree: Any, first: int) -> list[Array]:
    """The root, then each pair of children side by side, numbered from `first`. A leaf leads to itself."""
    inner = tree.children_left >= 0
    order = np.append(0, np.column_stack([tree.children_left, tree.children_right])[inner])
    place = np.argsort(order) + first
    # Rows are compared in single precision, so a cut is rounded down to keep each on its side.
    cut = tree.threshold.astype(np.float32)
    cut = np.where(cut > tree.threshold, np.nextafter(cut, np.float32(-np.inf)), cut)
    cut = np.where(inner, np.minimum(cut, np.finfo(np.float32).max), np.inf)  # one at infinity parts gaps from values
    feature, left = np.where(inner, [tree.feature, place[tree.children_left]], [0 * place, place]).astype(np.uint64)
    gaps_go_right = inner & (tree.missing_go_to_left == 0)
    return [each[order] for each in (cut, feature, left, gaps_go_right, tree.value.reshape(len(order), -1))]


def _usual_depth(tree: Any) -> int:
    """By which most rows have reached a leaf, so that there is little use in looking sooner."""
    leaves = tree.children_left < 0
    depth = quantile(tree.compute_node_depths()[leaves] - 1.0, tree.weighted_n_node_samples[leaves], 0.6)
    return 2 * max(math.ceil(depth / 2), 1)


class PackedForest:
    """The mean of the trees' class shares, or of their predictions as one column."""

    def __init__(self, trees: Sequence[Any]) -> None:
        self.roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])], dtype=np.uint32)
        packed = zip(*map(_pack, trees, self.roots.tolist(), strict=True), strict=True)
        self.cut, feature, left, gaps_go_right, values = map(np.concatenate, packed)
        self.links = left << np.uint64(32) | feature
        self.links_with_gaps = self.links + gaps_go_right * np.uint64(trees[0].n_features)
        self.depths = np.array(list(map(_usual_depth, trees)))
        self.values = np.ascontiguousarray(values.T)

    def __call__(self, X: Array) -> Array:
        out, X, links = np.zeros((len(self.values), len(X))), np.ascontiguousarray(X, np.float32), self.links
        if (gaps := np.isnan(X)).any():
            # NaN exceeds no cut. A node that sends gaps to the right reads a copy in which they exceed every one.
            X, links = np.hstack([X, np.where(gaps, np.float32(np.inf), X)]), self.links_with_gaps
        _sum_leaves(X, self.roots, self.depths, self.cut, links, self.values, out)
        return out.T / len(self.roots)

"""
scikit-learn's trees and forests, evaluated a level at a time for many rows. Its own walk waits on a
mispredicted branch at most nodes; here no branch depends on a row.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import uint32, uint64

from skysieve.core.arrays import Array
from skysieve.models.compiling import kernel

ROWS = 256  # at a time: they stay in the cache with one tree
LEVELS = 4  # between looks at which rows have arrived


@kernel()
def _sum_leaves(X: Array, roots: Array, cut: Array, feature: Array, left: Array, values: Array, out: Array) -> None:
    width, flat = uint64(X.shape[1]), X.ravel()
    rows, nodes, leaves = np.empty(ROWS, np.uint32), np.empty(ROWS, np.uint32), np.empty(ROWS, np.uint32)
    for start in range(0, len(X), ROWS):
        count, block = min(ROWS, len(X) - start), flat[start * X.shape[1] :]
        for root in roots:
            for row in range(count):
                rows[row], nodes[row] = row, root
            walking = uint64(count)
            while walking:
                for _ in range(LEVELS):
                    for index in range(walking):
                        node = nodes[index]
                        nodes[index] = left[node] + uint32(block[rows[index] * width + feature[node]] > cut[node])
                still = uint64(0)
                for index in range(walking):
                    own, node = rows[index], nodes[index]
                    rows[still], nodes[still], leaves[own] = own, node, node
                    still += uint64(left[node] != node)
                walking = still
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
    feature, left = np.where(inner, [tree.feature, place[tree.children_left]], [0 * place, place]).astype(np.uint32)
    gaps_go_right = inner & (tree.missing_go_to_left == 0)
    return [each[order] for each in (cut, feature, left, gaps_go_right, tree.value.reshape(len(order), -1))]


class PackedForest:
    """The mean of the trees' class shares, or of their predictions as one column."""

    def __init__(self, trees: Sequence[Any]) -> None:
        self.roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])], dtype=np.uint32)
        packed = zip(*map(_pack, trees, self.roots.tolist(), strict=True), strict=True)
        self.cut, self.feature, self.left, gaps_go_right, values = map(np.concatenate, packed)
        self.feature_with_gaps = (self.feature + trees[0].n_features * gaps_go_right).astype(np.uint32)
        self.values = np.ascontiguousarray(values.T)

    def __call__(self, X: Array) -> Array:
        out, X, feature = np.zeros((len(self.values), len(X))), np.ascontiguousarray(X, np.float32), self.feature
        if (gaps := np.isnan(X)).any():
            # NaN exceeds no cut. A node that sends gaps to the right reads a copy in which they exceed every one.
            X, feature = np.hstack([X, np.where(gaps, np.float32(np.inf), X)]), self.feature_with_gaps
        _sum_leaves(X, self.roots, self.cut, feature, self.left, self.values, out)
        return out.T / len(self.roots)

"""
LightGBM's predictions for many rows, without walking the trees (the QuickScorer method).
A cut that a row exceeds rules out the leaves on its left. What all of a feature's cuts rule out is
one table look-up, and the row's leaf in each tree is the leftmost that remains.
"""

import re
from functools import lru_cache
from typing import Any

import numpy as np
from numba import boolean, uint64
from numba.extending import intrinsic

from skysieve.core.arrays import Array, sigmoid, softmax
from skysieve.models.compiling import kernel

LINKS = {
    "regression": lambda raw: raw[:, 0],
    "binary": lambda raw: sigmoid(raw.T * [[-1], [1]]).T,
    "multiclass": softmax,
}
MOST_BYTES = 2**27


@intrinsic
def _trailing_zeros(typing: Any, word: Any) -> Any:
    """The processor's own instruction, which numba has no name for."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return word(word), generate


@kernel()
def _bins(columns: Array, edges: Array) -> Array:
    """
    How many of its feature's cuts each value exceeds: a search by halves, with no branch to mispredict.
    Gaps have a bin of their own, the last.
    """
    bins = np.zeros(columns.shape, np.uint32)
    for feature in range(len(columns)):
        column, cuts, found, step = columns[feature], edges[feature], bins[feature], uint64(edges.shape[1] // 2)
        while step:
            for row in range(len(column)):
                found[row] += step * uint64(cuts[found[row] + step - uint64(1)] < column[row])
            step >>= uint64(1)
        for row in range(len(column)):
            found[row] += uint64(len(cuts)) * uint64(column[row] != column[row])
    return bins


@kernel(fastmath={"reassoc"})
def _sum_leaves(bins: Array, tables: Array, bits: int, values: Array, out: Array) -> None:
    """
    Masks of any width come packed in 64-bit words, so that there is one signature. Jobs that compile
    two signatures at the same moment can leave numba's cache with each under the other's name.
    """
    ruled_out, rounds = np.empty(tables.shape[2], np.uint64), len(values) // len(out)
    for row in range(out.shape[1]):
        for word in range(len(ruled_out)):
            ruled_out[word] = 0
        for feature in range(len(bins)):
            masks = tables[feature, bins[feature, row]]
            for word in range(len(ruled_out)):
                ruled_out[word] |= masks[word]
        for output in range(len(out)):
            total = 0.0
            for tree in range(uint64(output * rounds), uint64((output + 1) * rounds)):
                start = tree * uint64(bits)
                total += values[tree, _trailing_zeros(~ruled_out[start >> uint64(6)] >> (start & uint64(63)))]
            out[output, row] = total


class LeafMasks:
    def __init__(self, model: dict[str, Any], link: str) -> None:
        trees, self.outputs, self.link = model["tree_info"], model["num_tree_per_iteration"], link
        trees = [tree for output in range(self.outputs) for tree in trees[output :: self.outputs]]
        leaves = max(tree["num_leaves"] for tree in trees)
        kind = np.min_scalar_type(2**leaves - 1)
        self.values = np.zeros((len(trees), leaves))
        cuts: dict[int, list[tuple[float, int, int, bool]]] = {}

        def walk(node: dict[str, Any], tree: int, first: int) -> int:
            """Number the node's leaves from `first`, and return the next number."""
            if "leaf_value" in node:
                self.values[tree, first] = node["leaf_value"]
                return first + 1
            middle = walk(node["left_child"], tree, first)
            # In a feature that had no gaps while it was fitted, LightGBM reads one as 0.
            gaps_go_right = not node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] < 0
            cut = node["threshold"], tree, 2**middle - 2**first, gaps_go_right
            cuts.setdefault(node["split_feature"], []).append(cut)
            return walk(node["right_child"], tree, middle)

        for index, tree in enumerate(trees):
            walk(tree["tree_structure"], index, 0)
        self.features = np.array(list(cuts), int)
        places = [np.unique([cut[0] for cut in found], return_inverse=True) for found in cuts.values()]
        size = 2 ** max((len(edges) for edges, _ in places), default=0).bit_length()  # for a search by halves
        self.edges = np.full((len(cuts), size), np.inf)
        self.tables = np.zeros((len(cuts), size + 1, len(trees) + -len(trees) % 8), kind)  # whole words
        for index, ((edges, place), found) in enumerate(zip(places, cuts.values(), strict=True)):
            _, owners, left, right = zip(*found, strict=True)
            self.edges[index, : len(edges)] = edges
            np.bitwise_or.at(self.tables[index], (place + 1, owners), np.array(left, kind))
            np.bitwise_or.at(self.tables[index, -1], list(owners), np.array(left, kind) * np.array(right))
        np.bitwise_or.accumulate(self.tables[:, :-1], axis=1, out=self.tables[:, :-1])

    def __call__(self, X: Array) -> Array:
        raw = np.zeros((self.outputs, len(X)))
        bins = _bins(np.ascontiguousarray(X.T[self.features], float), self.edges)
        _sum_leaves(bins, self.tables.view(np.uint64), 8 * self.tables.itemsize, self.values, raw)
        return LINKS[self.link](raw.T)


@lru_cache(maxsize=8)
def leaf_masks(booster: Any, rounds: int | None) -> LeafMasks | None:
    """None for a kind of model that only LightGBM itself can evaluate, or one whose tables would be too large."""
    text = booster.model_to_string(num_iteration=rounds)
    link = re.search(r"(?m)^objective=(regression|binary(?= sigmoid:1$)|multiclass(?= ))(?!\w| sqrt)", text)
    # Linear leaves, forests that average, categories, and zeros that count as gaps.
    unusual = re.search(r"(?m)^(is_linear=1|average_output|num_cat=[1-9]|\[zero_as_missing: 1)", text)
    leaves = [int(each) for each in re.findall(r"(?m)^num_leaves=(\d+)", text)]
    bins = int(re.findall(r"\[max_bin: (\d+)", text)[0]) + 1
    if (
        not link
        or unusual
        or max(leaves) > 64
        or booster.num_feature() * bins * len(leaves) * max(leaves) > 8 * MOST_BYTES
    ):
        return None
    return LeafMasks(booster.dump_model(num_iteration=rounds), link[1])

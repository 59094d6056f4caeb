"""The array type used in annotations, and walking long arrays in pieces."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]


def in_blocks(function: Callable[[Array], Array], X: Array, rows: int) -> Array:
    """Apply a row-wise function to blocks small enough for the processor's cache."""
    if len(X) <= rows:
        return function(X)
    return np.concatenate([function(X[start : start + rows]) for start in range(0, len(X), rows)])


def evenly(n: int, most: int) -> Array:
    """Indices of at most `most` evenly spaced rows out of n."""
    return np.linspace(0, n - 1, min(n, most)).round().astype(int)


def evenly_by(strata: Array, most: int) -> Array:
    """Indices of at most `most` evenly spaced rows of each stratum."""
    members = (np.flatnonzero(strata == each) for each in np.unique(strata))
    return np.concatenate([rows[evenly(len(rows), most)] for rows in members])


def structured(columns: dict[str, Array]) -> Array:
    table = np.empty(len(next(iter(columns.values()))), [(name, values.dtype) for name, values in columns.items()])
    for name, values in columns.items():
        table[name] = values
    return table


def sigmoid(z: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(z, -700, 700)))


def softmax(z: Array) -> Array:
    z = np.ascontiguousarray(z.T)  # numpy reduces a short last axis slowly
    weight = np.exp(z - z.max(axis=0))
    return (weight / weight.sum(axis=0)).T


def squash(margin: Array) -> Array:
    """A classifier's margins, one for two classes or else one for each, as a column for each class that sums to 1."""
    return softmax(margin) if margin.ndim == 2 else sigmoid(np.column_stack([-margin, margin]))


def interleaved(parts: Sequence[Array], places: Sequence[Array]) -> Array:
    """Each part's rows go to its places, which are masks or indices. Zeros pad a part that has fewer columns."""
    found: Any = np.zeros((sum(map(len, parts)), *max(each.shape[1:] for each in parts)))
    for part, rows in zip(parts, places, strict=True):
        found[(rows, *map(slice, part.shape[1:]))] = part
    return found


def stacked(parts: Sequence[Array]) -> Array:
    """End to end, and padded likewise."""
    ends = np.cumsum([len(each) for each in parts])
    return interleaved(parts, np.split(np.arange(ends[-1]), ends[:-1]))


def round_edges(top: float, most: int) -> Array:
    """From 0 to `top` or just past it, in at most so many round steps."""
    top = max(top, 1e-3)
    steps = 10.0 ** np.floor(np.log10(top / most)) * np.array([1, 2, 2.5, 4, 5, 8, 10])
    step = steps[steps * most >= top][0]
    return (step * np.arange(np.ceil(top / step) + 1)).round(12)

"""The array type used in annotations, and walking long arrays in pieces."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def in_blocks(function: Callable[[Array], Array], X: Array, rows: int) -> Array:
    """Apply a row-wise function to blocks small enough for the processor's cache."""
    return np.concatenate([function(X[start : start + rows]) for start in range(0, max(len(X), 1), rows)])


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

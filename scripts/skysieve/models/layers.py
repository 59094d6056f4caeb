"""A perceptron's forward pass."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from skysieve.core.arrays import Array, in_blocks
from skysieve.models.outputs import WORTH_KERNELS

BLOCK_ROWS = 512
SINGLE_UP_TO = 1000  # inputs that are not scaled may be too large for single precision
Layers = list[tuple[Array, Array]]
_zeros = lru_cache(maxsize=8)(np.zeros)  # numpy takes a maximum with an array far quicker than with a number


def forward(layers: Layers, X: Array) -> list[Array]:
    values = [X]
    for depth, (weights, bias) in enumerate(layers, 1):
        value = values[-1] @ weights
        value += bias
        values.append(np.maximum(value, _zeros(value.shape, value.dtype), out=value) if depth < len(layers) else value)
    return values


def _mean(outputs: Array) -> Array:
    return outputs.mean(axis=0)


def last_layer(layers: Layers, X: Array, combine: Callable[[Array], Array] = _mean) -> Array:
    """
    `combine` takes networks x rows x outputs, and gives rows. As max(v + b, 0) = max(v, -b) + b, each bias is carried
    on to the end.
    """
    if X.dtype != np.float32 and len(X) >= WORTH_KERNELS and np.abs(X).max() < SINGLE_UP_TO:
        # Twice as fast, and it moves an output by about a part in a million.
        single = [(weights.astype(np.float32), bias.astype(np.float32)) for weights, bias in layers]
        return last_layer(single, X.astype(np.float32), combine).astype(float)
    floors, carried = [], layers[0][1]
    for weights, bias in layers[1:]:
        floors.append(np.zeros((BLOCK_ROWS, 1), carried.dtype) - carried)
        carried = carried @ weights + bias

    def block(rows: Array) -> Array:
        value = rows @ layers[0][0]
        for floor, (weights, _) in zip(floors, layers[1:], strict=True):
            value = np.maximum(value, floor[..., : len(rows), :], out=value) @ weights
        return combine(value + carried)

    return in_blocks(block, X, BLOCK_ROWS)

"""A perceptron's forward pass."""

from functools import lru_cache

import numpy as np

from skysieve.arrays import Array, in_blocks

Layers = list[tuple[Array, Array]]
_zeros = lru_cache(maxsize=8)(np.zeros)  # numpy takes a maximum with an array far quicker than with a number


def forward(layers: Layers, X: Array) -> list[Array]:
    values = [X]
    for depth, (weights, bias) in enumerate(layers, 1):
        value = values[-1] @ weights
        value += bias
        values.append(np.maximum(value, _zeros(value.shape, value.dtype), out=value) if depth < len(layers) else value)
    return values


def last_layer(layers: Layers, X: Array) -> Array:
    """The mean of the networks' outputs."""

    def block(rows: Array) -> Array:
        outputs = forward(layers, rows)[-1]
        return outputs.reshape(-1, *outputs.shape[-2:]).mean(axis=0)

    return in_blocks(block, X, 256)

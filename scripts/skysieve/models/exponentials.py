"""Weighted sums of exponentials in double precision. numpy takes those one at a time on most processors."""

import numpy as np

from skysieve.core.arrays import Array
from skysieve.models.compiling import kernel

LOWEST = -40.0  # an exponent below this counts as this
SQUARINGS, TERMS = 7, 11
INVERSE_FACTORIALS = tuple(1 / np.cumprod([1.0, *range(1, TERMS)])[::-1])


@kernel(fastmath={"reassoc", "contract"})
def weighted_exponentials(exponents: Array, weights: Array) -> Array:
    """`np.exp(exponents) @ weights`, for exponents up to 0: a series gives a root of each, which is squared back."""
    sums = np.empty(len(exponents))
    for row in range(len(exponents)):
        total = 0.0
        for column in range(len(weights)):
            exponent, value = exponents[row, column], 0.0
            small = (exponent if exponent > LOWEST else LOWEST) / 2**SQUARINGS
            for term in range(TERMS):
                value = value * small + INVERSE_FACTORIALS[term]
            for _ in range(SQUARINGS):
                value *= value
            total += value * weights[column]
        sums[row] = total
    return sums

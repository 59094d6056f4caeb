"""Sums of Gaussian kernels through matrix products."""

import numpy as np
import scipy

from skysieve.core.arrays import Array, in_blocks
from skysieve.models.outputs import WORTH_KERNELS

BLOCK = 2**16  # kernel values at a time: they stay in the cache


def _factors(X: Array, centres: Array, gamma: float) -> tuple[Array, Array]:
    """Two matrices whose product is -gamma |x - centre|^2."""
    origin = centres.mean(axis=0)
    a, b = (X - origin) * np.sqrt(gamma), (centres - origin) * np.sqrt(gamma)
    left = np.column_stack([a, -(a * a).sum(axis=1), np.ones(len(a))])
    right = np.vstack([2 * b.T, np.ones(len(b)), -(b * b).sum(axis=1)])
    return left, right


def kernel_sums(X: Array, centres: Array, weights: Array, gamma: float, precision: type = np.float32) -> Array:
    """
    sum_j weights[j] exp(-gamma |x - centres[j]|^2) for each row x. The exponential is most of the
    cost, so by default it alone is taken in single precision, which is how libsvm holds its kernel.
    """
    left, right = _factors(X, centres, gamma)
    if precision is float and len(X) >= WORTH_KERNELS:
        from skysieve.models.exponentials import weighted_exponentials

        return in_blocks(lambda rows: weighted_exponentials(rows @ right, weights), left, max(8, BLOCK // len(centres)))

    def block(rows: Array) -> Array:
        exponent = rows @ right
        return np.exp(exponent, out=exponent, dtype=precision, casting="same_kind") @ weights

    return in_blocks(block, left, max(8, BLOCK // len(centres)))


def log_kernel_sums(X: Array, centres: Array, weights: Array, gamma: float) -> Array:
    """The logarithm of the same, finite even far from every centre."""
    sums = kernel_sums(X, centres, weights, gamma)
    far = sums < 1e-30
    result = np.log(np.where(far, 1.0, sums))
    if far.any():
        left, right = _factors(X[far], centres, gamma)
        result[far] = in_blocks(lambda rows: scipy.special.logsumexp(rows @ right, b=weights, axis=1), left, 256)
    return result

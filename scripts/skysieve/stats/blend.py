"""The weights of an ensemble's members: they are non-negative, sum to 1, and minimise a loss."""

from collections.abc import Callable

import numpy as np
import scipy

from skysieve.core.arrays import Array
from skysieve.stats.weighted import quantile

SMALLEST_WEIGHT = 0.05  # a lighter member is not worth its time when a survey is scored


def _minimise(loss: Callable[[Array], tuple[float, Array]], members: int) -> Array:
    even = np.full(members, 1 / members)
    unit = abs(loss(even)[0]) + 1

    def objective(w: Array) -> tuple[float, Array]:
        # A weak pull towards even weights steadies them when few rows tell the members apart.
        value, gradient = loss(np.maximum(w, 1e-12))
        return (value + 4 * w @ w) / unit, (gradient + 8 * w) / unit

    total = {"type": "eq", "fun": lambda w: w.sum() - 1, "jac": np.ones_like}
    bounds, options = [(0, 1)] * members, {"ftol": 1e-9}
    w = scipy.optimize.minimize(objective, even, jac=True, bounds=bounds, constraints=total, options=options).x
    w = np.where(w >= min(SMALLEST_WEIGHT, w.max()), w, 0)
    return w / w.sum()


def for_each_class(weights: list[Array]) -> Array:
    """Members x classes, less the members that are too light on average."""
    found = np.column_stack(weights)
    shares = found.mean(axis=1, keepdims=True)
    found = (found + 1e-9) * (shares >= min(SMALLEST_WEIGHT, shares.max()))
    return found / found.sum(axis=0)


def by_log_loss(is_of_class: Array, probability: Array, weight: Array) -> Array:
    """`probability` is members x rows."""
    likelihood = np.maximum(np.where(is_of_class, probability, 1 - probability), 1e-6)
    doubtful = likelihood.min(axis=0) < 0.9999  # rows that every member gets right cannot move the weights
    return by_likelihood(likelihood[:, doubtful], weight[doubtful])


def by_likelihood(likelihood: Array, weight: Array) -> Array:
    """`likelihood` is members x rows."""

    def loss(w: Array) -> tuple[float, Array]:
        mixed = w @ likelihood
        return -(weight * np.log(mixed)).sum(), -likelihood @ (weight / mixed)

    return _minimise(loss, len(likelihood))


def by_squared_error(errors: Array, weight: Array) -> Array:
    """`errors` is members x rows."""
    # Huber's weights: left alone, a few wild targets that no member can fit would decide the blend.
    size = np.median(np.abs(errors), axis=0)
    limit = 3 * quantile(size, weight, 0.9) or 1.0
    errors = errors * np.sqrt(weight * limit / np.maximum(size, limit))
    gram = errors @ errors.T
    gram *= weight.sum() / 2 / (gram.diagonal().min() or 1.0)
    return _minimise(lambda w: (w @ gram @ w, 2 * gram @ w), len(errors))

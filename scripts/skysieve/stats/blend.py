"""The ensemble: a weighted mean of calibrated scores, with weights from out-of-fold rows."""

from collections.abc import Sequence

import numpy as np
import scipy

from skysieve.arrays import Array, evenly
from skysieve.stats.calibration import Calibrator

SMALLEST_WEIGHT = 0.05  # a lighter member is not worth its time when a survey is scored
MOST_ROWS = 200_000


def _weights(y: Array, scores: Sequence[Array], classifying: bool) -> Array:
    """Non-negative weights that sum to 1 and minimise the log loss, or the squared error."""
    if classifying:
        truth = [np.where(y == 1, p, 1 - p) if p.ndim == 1 else p[np.arange(len(y)), y] for p in scores]
        likelihood = np.maximum(truth, 1e-6)
        # Rows that every member gets right cannot move the weights.
        likelihood = likelihood[:, likelihood.min(axis=0) < 0.9999]

        def loss(w: Array) -> tuple[float, Array]:
            mixed = w @ likelihood
            return -np.log(mixed).sum(), -likelihood @ (1 / mixed)

    else:
        errors = np.array(scores) - y
        # Huber's weights: left alone, a few wild targets that no member can fit would decide the blend.
        size = np.median(np.abs(errors), axis=0)
        limit = 3 * np.quantile(size, 0.9) or 1.0
        errors *= np.sqrt(limit / np.maximum(size, limit))
        gram = errors @ errors.T
        gram *= len(y) / 2 / (gram.diagonal().min() or 1.0)

        def loss(w: Array) -> tuple[float, Array]:
            return w @ gram @ w, 2 * gram @ w

    even = np.full(len(scores), 1 / len(scores))
    unit = abs(loss(even)[0]) + 1

    def objective(w: Array) -> tuple[float, Array]:
        # A weak pull towards even weights steadies them when few rows tell the members apart.
        value, gradient = loss(np.maximum(w, 1e-12))
        return (value + 4 * w @ w) / unit, (gradient + 8 * w) / unit

    total = {"type": "eq", "fun": lambda w: w.sum() - 1, "jac": np.ones_like}
    bounds, options = [(0, 1)] * len(even), {"ftol": 1e-9}
    w = scipy.optimize.minimize(objective, even, jac=True, bounds=bounds, constraints=total, options=options).x
    w = np.where(w >= min(SMALLEST_WEIGHT, w.max()), w, 0)
    return w / w.sum()


class Blend:
    """`used` lists the members that got a weight; calling it takes those members' scores."""

    def __init__(self, y: Array, scores: Sequence[Array], classifying: bool) -> None:
        calibrators = [Calibrator(y, each) if classifying else np.asarray for each in scores]
        rows = evenly(len(y), MOST_ROWS)
        calibrated = [calibrate(each[rows]) for calibrate, each in zip(calibrators, scores, strict=True)]
        weights = _weights(y[rows], calibrated, classifying)
        self.used: list[int] = np.flatnonzero(weights).tolist()
        self.weights = weights[self.used]
        self.calibrators = [calibrators[index] for index in self.used]

    def __call__(self, scores: Sequence[Array]) -> Array:
        parts = zip(self.weights, self.calibrators, scores, strict=True)
        return np.sum([weight * calibrate(each) for weight, calibrate, each in parts], axis=0)


def cross_blend(y: Array, scores: Sequence[Array], fold: Array, classifying: bool) -> Array:
    """Out-of-fold scores of the blend: no row is scored with weights or curves that saw its label."""
    result = np.empty_like(scores[0])
    for held in (fold == k for k in np.unique(fold)):
        blend = Blend(y[~held], [each[~held] for each in scores], classifying)
        result[held] = blend([scores[index][held] for index in blend.used])
    return result

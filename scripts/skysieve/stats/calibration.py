"""Turn a model's scores into probabilities, without changing their order."""

import numpy as np
import scipy

from skysieve.arrays import Array, evenly, sigmoid
from skysieve.stats.metrics import against_rest

ROWS_PER_CLASS = 3000


def _stretch(score: Array) -> Array:
    """The log-odds, with the extremes of overconfident models drawn in."""
    score = np.clip(score, 1e-30, 1 - 1e-16)
    return 5 * np.arcsinh(np.log(score / (1 - score)) / 5)


def _condense(x: Array) -> tuple[Array, Array]:
    """Sorted values in runs, as means and counts: short runs at both ends, where the classes overlap."""
    x = np.sort(x)
    half = np.geomspace(1, len(x) / 2 + 1, ROWS_PER_CLASS // 6).astype(int) - 1
    starts = np.unique(np.concatenate([half, len(x) - 1 - half, evenly(len(x), ROWS_PER_CLASS // 6)]))
    counts = np.diff(starts, append=len(x))
    return np.add.reduceat(x, starts) / counts, counts


def _fit_curve(member: Array, score: Array) -> tuple[Array, Array]:
    """Logistic regression on a rising, piecewise linear function of the log-odds. Returns its corners."""
    x = _stretch(score)
    (inside, n_in), (outside, n_out) = _condense(x[member]), _condense(x[~member])
    rare = x[member] if n_in.sum() < n_out.sum() else x[~member]
    inner = np.quantile(rare, np.linspace(0, 1, int(np.clip(len(rare) ** 0.5 / 5, 1, 6)) + 1)[1:-1])
    knots = np.unique([*_stretch(np.array([0.0, 1.0])), *inner])
    points, count = np.concatenate([inside, outside]), np.concatenate([n_in, n_out])
    # Platt's targets: a class seen n times is never taken to be certain.
    target = np.repeat([(n_in.sum() + 1) / (n_in.sum() + 2), 1 / (n_out.sum() + 2)], [len(n_in), len(n_out)])
    centre = np.median(rare)

    def basis(at: Array) -> Array:
        ramps = np.clip(at[:, None], knots[:-1], knots[1:]) - np.clip(centre, knots[:-1], knots[1:])
        return np.column_stack([np.ones(len(at)), ramps])

    design = basis(points)
    unit = np.append(1, np.full(len(knots) - 1, 1 / max(x.std(), 1e-3)))

    def objective(v: Array) -> tuple[float, Array]:
        z, bend = design @ (v * unit), np.diff(v[1:])
        loss = count @ (np.logaddexp(0, z) - target * z) + 0.05 * bend @ bend
        gradient = unit * (design.T @ (count * (sigmoid(z) - target)))
        gradient[1:] -= 0.1 * np.diff(bend, prepend=0, append=0)
        return loss / len(rare), gradient / len(rare)

    bounds = [(None, None)] + [(1e-2, None)] * (len(knots) - 1)
    best = scipy.optimize.minimize(
        objective, np.append(0, np.ones(len(knots) - 1)), jac=True, bounds=bounds, method="L-BFGS-B"
    )
    return knots, basis(knots) @ (best.x * unit)


class Calibrator:
    """One curve for the positive class, or one for each of several, normalised."""

    def __init__(self, y: Array, scores: Array) -> None:
        self.curves = [_fit_curve(*pair) for pair in against_rest(y, scores)]

    def __call__(self, scores: Array) -> Array:
        if scores.ndim == 1:
            return sigmoid(np.interp(_stretch(scores), *self.curves[0]))
        columns = zip(_stretch(scores).T, self.curves, strict=True)
        odds = sigmoid(np.column_stack([np.interp(x, *curve) for x, curve in columns]))
        return odds / odds.sum(axis=1, keepdims=True)

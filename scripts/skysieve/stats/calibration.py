"""Turn a model's scores into probabilities, without changing their order."""

from dataclasses import dataclass

import numpy as np
import scipy

from skysieve.core.arrays import Array, evenly, sigmoid
from skysieve.core.declared import declared
from skysieve.stats.weighted import deviation, quantile

ROWS_PER_CLASS = 3000


def _stretch(score: Array) -> Array:
    """The log-odds, with the extremes of overconfident models drawn in."""
    score = np.clip(score, 1e-30, 1 - 1e-16)
    return 5 * np.arcsinh(np.log(score / (1 - score)) / 5)


@declared("calibration curve")
@dataclass
class Curve:
    """From a score to a probability: straight lines between corners, in the log-odds."""

    stretched: Array
    log_odds: Array

    def __call__(self, score: Array) -> Array:
        return sigmoid(np.interp(_stretch(score), self.stretched, self.log_odds))


def _condense(x: Array, weight: Array) -> tuple[Array, Array]:
    """Sorted values in runs, as means and weights: short runs at both ends, where the classes overlap."""
    order = np.argsort(x)
    x, ends = x[order], weight[order].cumsum()
    rows = int(np.ceil(ends[-1] - 1e-6)) or 1
    half = np.geomspace(1, rows / 2 + 1, ROWS_PER_CLASS // 6).astype(int) - 1
    starts = np.unique(np.concatenate([half, rows - 1 - half, evenly(rows, ROWS_PER_CLASS // 6)]))
    # A heavy row may lie across the start of a run, and is then shared between two.
    edges = np.union1d(starts, ends[:-1])
    pieces = np.diff(edges, append=ends[-1]) * x[np.searchsorted(ends[:-1], edges, "right")]
    counts = np.diff(starts, append=ends[-1])
    return np.add.reduceat(pieces, np.searchsorted(edges, starts)) / counts, counts


def fit_curve(member: Array, score: Array, weight: Array) -> Curve:
    """Logistic regression on a rising, piecewise linear function of the log-odds."""
    x = _stretch(score)
    (inside, n_in), (outside, n_out) = _condense(x[member], weight[member]), _condense(x[~member], weight[~member])
    rare = member if n_in.sum() < n_out.sum() else ~member
    n_rare = weight[rare].sum()
    inner = quantile(x[rare], weight[rare], np.linspace(0, 1, int(np.clip(n_rare**0.5 / 5, 1, 6)) + 1)[1:-1])
    knots = np.unique([*_stretch(np.array([0.0, 1.0])), *inner])
    points, count = np.concatenate([inside, outside]), np.concatenate([n_in, n_out])
    # Platt's targets: a class seen n times is never taken to be certain.
    target = np.repeat([(n_in.sum() + 1) / (n_in.sum() + 2), 1 / (n_out.sum() + 2)], [len(n_in), len(n_out)])
    centre = quantile(x[rare], weight[rare], 0.5)

    def basis(at: Array) -> Array:
        ramps = np.clip(at[:, None], knots[:-1], knots[1:]) - np.clip(centre, knots[:-1], knots[1:])
        return np.column_stack([np.ones(len(at)), ramps])

    design = basis(points)
    unit = np.append(1, np.full(len(knots) - 1, 1 / max(deviation(x, weight), 1e-3)))

    def objective(v: Array) -> tuple[float, Array]:
        z, bend = design @ (v * unit), np.diff(v[1:])
        loss = count @ (np.logaddexp(0, z) - target * z) + 0.05 * bend @ bend
        gradient = unit * (design.T @ (count * (sigmoid(z) - target)))
        gradient[1:] -= 0.1 * np.diff(bend, prepend=0, append=0)
        return loss / n_rare, gradient / n_rare

    bounds = [(None, None)] + [(1e-2, None)] * (len(knots) - 1)
    best = scipy.optimize.minimize(
        objective, np.append(0, np.ones(len(knots) - 1)), jac=True, bounds=bounds, method="L-BFGS-B"
    )
    return Curve(knots, basis(knots) @ (best.x * unit))

"""
What a model's out-of-fold residuals add to it: a density about its fitted value, or better widths for its own.
Values are rows x (the fitted value, and then the components) wherever there is a density.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from skysieve.core.arrays import Array, softmax
from skysieve.core.declared import declared
from skysieve.models.preparation import category_targets, fit_preparation
from skysieve.models.widths import Wanted, Widths, fit_widths
from skysieve.stats.density import after, likelihood_slopes, packed, unpacked
from skysieve.stats.weighted import quantile

HARDEST_PULL = 3  # a wild residual counts as one of four times the typical size


def _fit_of(values: Array) -> Array:
    if values.ndim == 1:
        return values
    weight, centre, _ = unpacked(values[:, 1:])
    return (weight * centre).sum(axis=0)


@declared("scatter")
@dataclass
class Scatter:
    widths: Widths
    shape: Array | None  # for a bare value: (weight, centre, log width) x components, the same for all rows

    def moved(self, place: Mapping[int, int]) -> Scatter:
        return replace(self, widths=self.widths.moved(place))

    def widened(self, values: Array, log_size: Array) -> Array:
        if self.shape is None:
            values = values.copy("F")
            values[:, 3::3] += log_size[:, None]
            return values
        weight, centre, log_width = self.shape[:, :, None]
        return after(values, packed(weight, values + centre * np.exp(log_size), log_width + log_size))

    def __call__(self, X: Array, values: Array) -> Array:
        return self.widened(values, self.widths(X, _fit_of(values)))


def _shape(residuals: Array, weight: Array) -> Array:
    """By maximum likelihood, on evenly spaced quantiles."""
    count, components = min(len(residuals), 600), 4 if len(residuals) >= 500 else 2
    points = quantile(residuals, weight, np.linspace(0.2, count - 0.2, count) / count)

    def loss(flat: Array) -> tuple[float, Array]:
        odds, centre, log_width = flat.reshape(3, components, 1)
        own = softmax(odds.T).T
        logs, share, *slopes = likelihood_slopes(points, np.log(own), centre, log_width)
        return -logs.mean(), np.concatenate([own - share, *slopes]).mean(axis=1)

    start = np.array([[0, -0.6, -0.7], [0, 0.6, -0.7], [-1, 0, -1.5], [-2, 0, 0.7]])[:components].T.ravel()
    narrowest = -4 if components > 2 else -1.5  # a few rows would each get a spike
    bounds = [each for each in [(-6, 6), (None, None), (narrowest, 12)] for _ in range(components)]
    options = {"maxiter": 60, "ftol": 1e-6}
    odds, *rest = scipy.optimize.minimize(loss, start, jac=True, bounds=bounds, options=options).x.reshape(3, -1)
    return np.array([softmax(odds[None])[0], *rest])


class Residuals:
    """Labelled rows, made ready for any model's out-of-fold values. The scatter sees the matrix's `columns`."""

    def __init__(
        self, X: Array, y: Array, weight: Array, fold: Array, columns: Sequence[int], categories: Sequence[int]
    ) -> None:
        self.y, self.weight, self.fold = y, weight, fold
        self.preparation = fit_preparation("straight", X, category_targets(y, False), columns, categories)
        self.prepared = self.preparation(X)

    def _widths(self, values: Array, wanted: Wanted) -> tuple[Widths, Array]:
        return fit_widths(self.preparation, self.prepared, _fit_of(values), self.weight, self.fold, wanted)

    def _about(self, fit: Array) -> tuple[Scatter, Array]:
        """The width is the mean size of the residuals, by gamma regression."""
        size = np.abs(self.y - fit)
        size = np.maximum(size, 1e-3 * (np.median(size) or size.mean() or 1e-6 * np.abs(fit).max() or 1e-6))

        def wanted(rows: Array, log_size: Array | None) -> Array:
            if log_size is None:
                return np.log(size[rows]) + 0.4
            return log_size + np.minimum(size[rows] * np.exp(-log_size) - 1, HARDEST_PULL)

        widths, log_size = self._widths(fit, wanted)
        return Scatter(widths, _shape((self.y - fit) * np.exp(-log_size), self.weight)), log_size

    def _stretch(self, values: Array) -> tuple[Scatter | None, Array]:
        """None unless it makes the held-out rows likelier."""
        weight, centre, log_width = unpacked(values[:, 1:])
        log_weight = np.log(weight + 1e-30)

        def measured(rows: Array | slice, log_size: Array | float) -> tuple[Array, ...]:
            return likelihood_slopes(self.y[rows], log_weight[:, rows], centre[:, rows], log_width[:, rows] + log_size)

        def wanted(rows: Array, log_size: Array | None) -> Array:
            if log_size is None:
                return np.zeros(len(rows))
            return log_size + np.minimum(-measured(rows, log_size)[3].sum(axis=0), 2 * HARDEST_PULL)

        widths, log_size = self._widths(values, wanted)
        gain = self.weight @ (measured(slice(None), log_size)[0] - measured(slice(None), 0)[0])
        return Scatter(widths, None) if gain > 0 else None, log_size

    def fit(self, values: Array) -> tuple[Scatter | None, Array]:
        """Also gives these rows' values with it, each at a width that was fitted on the other folds."""
        scatter, log_size = self._about(values) if values.ndim == 1 else self._stretch(values)
        return scatter, scatter.widened(values, log_size) if scatter else values

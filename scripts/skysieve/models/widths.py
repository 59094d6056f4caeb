"""A width that follows the object. Its logarithm is a ridge regression on hinges of the features and of the fit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from skysieve.core.arrays import Array, evenly
from skysieve.core.declared import declared
from skysieve.models.layers import Layers, last_layer
from skysieve.models.preparation import Preparation
from skysieve.stats.weighted import quantile

MOST_ROWS = 20_000
RANDOM_HINGES, HINGED_INPUTS = 24, 24
PENALTY = 250  # in rows: a table of this size gets about half of the variation that its residuals suggest
STEPS = 4
LEVELS = np.array([0.002, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 0.998])
SCORES = np.array([-2.88, -2.05, -1.28, -0.52, 0, 0.52, 1.28, 2.05, 2.88])  # a Gaussian's, at those levels

# From some rows and their log widths so far, or None at the start, to the log widths that those rows ask for.
Wanted = Callable[[Array, Array | None], Array]


def _inputs(prepared: Array, fit: Array, knots: Array) -> Array:
    return np.column_stack([np.interp(fit, knots, SCORES), prepared])


@declared("widths")
@dataclass
class Widths:
    preparation: Preparation
    knots: Array  # the fitted values at LEVELS
    layers: Layers
    least: float  # as far as the training rows reach
    most: float

    def moved(self, place: Mapping[int, int]) -> Widths:
        return replace(self, preparation=self.preparation.moved(place))

    def __call__(self, X: Array, fit: Array) -> Array:
        """The log widths."""
        found = last_layer(self.layers, _inputs(self.preparation(X), fit, self.knots))
        return found.ravel().clip(self.least, self.most)


def _hinges(inputs: int) -> tuple[Array, Array]:
    """Five along the fitted value, one either way along each of the first features, and some across them all."""
    rng, axes = np.random.default_rng(0), np.eye(inputs)
    across, features = rng.normal(size=(inputs, RANDOM_HINGES)) / np.sqrt(inputs), axes[:, 1 : 1 + HINGED_INPUTS]
    weights = np.hstack([axes[:, :1] * [1, 1, 1, -1, -1], features, -features, across])
    offsets = [3, 0, -1.2, 0, -1.2, *[0.3] * (2 * features.shape[1]), *rng.normal(0, 0.7, RANDOM_HINGES)]
    return weights, np.array(offsets)


def fit_widths(
    preparation: Preparation, prepared: Array, fit: Array, weight: Array, fold: Array, wanted: Wanted
) -> tuple[Widths, Array]:
    """By Fisher's scoring, whose steps share one matrix. Also gives each row's log width as the other folds fit it."""
    knots, sample = quantile(fit, weight, LEVELS), evenly(len(fit), MOST_ROWS)
    inputs = _inputs(prepared, fit, knots)
    hinges, offsets = _hinges(inputs.shape[1])

    def layers_of(rows: Array) -> Layers:
        basis = np.column_stack([np.maximum(inputs[rows] @ hinges + offsets, 0), np.ones(len(rows))])
        weighted = basis.T * weight[rows]
        inverse = np.linalg.inv(weighted @ basis + np.diag([*[PENALTY] * len(offsets), 0]))
        found = inverse @ (weighted @ wanted(rows, None))
        for _ in range(STEPS):
            found = inverse @ (weighted @ wanted(rows, basis @ found))
        return [(hinges[None], offsets[None, None]), (found[None, :-1, None], found[None, -1:, None])]

    held_out = np.empty(len(fit))
    for held in (fold == each for each in np.unique(fold)):
        others = sample[~held[sample]]
        held_out[held] = last_layer(layers_of(others if len(others) else sample), inputs[held]).ravel()
    return Widths(preparation, knots, layers_of(sample), float(held_out.min()), float(held_out.max())), held_out

"""A small neural network with a fixed budget of steps, so its cost hardly depends on the catalogue."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from skysieve.core.arrays import Array
from skysieve.models.base import ProbabilisticClassifier, Regressor, checked
from skysieve.models.forms import CENTRE_STEP, LOG_WIDTHS, ClassNetworks, DensityNetworks, ValueNetworks, mixture_parts
from skysieve.models.layers import Layers, forward
from skysieve.stats.density import Densities, likelihood_slopes
from skysieve.stats.weighted import quantile

NOISE_ROWS = 4096
COMPONENTS = 5  # of each density network


def _layers(flat: Array, sizes: Sequence[int]) -> Layers:
    """Weights and biases as views of one array, with a row for each network, so that a step is a few operations."""
    layers, start = [], 0
    for inputs, outputs in pairwise(sizes):
        middle = start + inputs * outputs
        layers.append((flat[:, start:middle].reshape(-1, inputs, outputs), flat[:, None, middle : middle + outputs]))
        start = middle + outputs
    return layers


class _Network(BaseEstimator):
    """
    ReLU layers trained by AdamW with a cosine schedule. `n_steps` defaults to more for more rows.
    `n_networks` are trained side by side, each from its own start on its own batches, and their outputs averaged.
    `noise` is added to the inputs of each batch, which smooths the fit to a small table. With `balance`, up to 1,
    a classifier draws a rare class's rows more often, at weights that undo it.
    """

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] = (48, 48, 48),
        n_steps: int | None = None,
        batch_size: int = 256,
        learning_rate: float = 0.01,
        weight_decay: float = 0.5,
        random_state: int | None = 0,
        n_networks: int = 1,
        noise: float = 0.0,
        balance: float = 0.0,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.n_steps = n_steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.random_state = random_state
        self.n_networks = n_networks
        self.noise = noise
        self.balance = balance

    def _noise_for(self, rows: int) -> float:
        return self.noise * min(1, 5000 / rows)

    def _steps_for(self, rows: int) -> int:
        return int(np.clip(25 * np.sqrt(rows), 300, 12_000))

    def _train(self, X: Array, start: Array, slope: Callable[[Array, Array], Array], pool: Array) -> Layers:
        """
        `start` is the output before training, and `slope(output, rows)` the loss's gradient for a batch. Batches are
        drawn from the rows in `pool`.
        """
        rng = np.random.default_rng(self.random_state)
        restraint = min(1, (5000 / len(X)) ** 0.5)  # more rows need less
        sizes = [X.shape[1], *np.atleast_1d(self.hidden_layer_sizes).tolist(), len(start)]
        flat = np.zeros((self.n_networks, sum((a + 1) * b for a, b in pairwise(sizes))), np.float32)
        gradient, mean, square, decays = (np.zeros_like(flat) for _ in range(4))
        layers, gradients = _layers(flat, sizes), _layers(gradient, sizes)
        for (weights, _), (decay, _) in zip(layers, _layers(decays, sizes), strict=True):
            weights[:] = rng.normal(0, weights.shape[1] ** -0.5, weights.shape)
            decay[:] = self.weight_decay * restraint
        layers[-1][0][:] *= 0.1
        layers[-1][1][:] = start
        X, ones = X.astype(np.float32), np.ones((1, self.batch_size), np.float32)
        steps = self.n_steps or self._steps_for(len(X))
        # Drawing whole rows of these is many times quicker than drawing each number.
        jitter = rng.standard_normal((NOISE_ROWS if self.noise else 0, X.shape[1]), np.float32)
        jitter *= self._noise_for(len(X))
        for step in range(1, steps + 1):
            rows = pool[rng.integers(len(pool), size=(self.n_networks, self.batch_size))]
            batch = X[rows] + jitter[rng.integers(NOISE_ROWS, size=rows.shape)] if self.noise else X[rows]
            values = forward(layers, batch)
            delta = slope(values.pop(), rows) / self.batch_size
            for depth in reversed(range(len(layers))):
                np.matmul(values[depth].swapaxes(1, 2), delta, out=gradients[depth][0])
                np.matmul(ones, delta, out=gradients[depth][1])  # quicker than a sum
                if depth:
                    delta = delta @ layers[depth][0].swapaxes(1, 2).copy()
                    delta *= values[depth] > 0
            gradient += 1e-12  # keeps the moments of dead units clear of slow subnormal numbers
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            rate = float(self.learning_rate * min(1, step / 50) * (1 + np.cos(np.pi * step / steps)) / 2)
            flat -= rate * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + decays * flat)
        # Double precision from here on, so that a row's score does not depend on the rows scored with it.
        return _layers(flat.astype(float), sizes)


class NetworkClassifier(ProbabilisticClassifier, _Network):
    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        X, y, weight = self._prepare(X, y, sample_weight)
        truth = np.eye(len(self.classes_), dtype=np.float32)[y]
        counts = np.bincount(y)
        repeats = np.round((counts.max() / counts) ** self.balance).astype(int)[y]
        row_weight = (weight / repeats * repeats.mean()).astype(np.float32)[:, None]

        def slope(output: Array, rows: Array) -> Array:
            odds = np.exp(np.maximum(output - output.max(axis=-1, keepdims=True), -20))
            return (odds / odds.sum(axis=-1, keepdims=True) - truth[rows]) * row_weight[rows]

        start, pool = np.log(np.bincount(y, weight) / weight.sum()), np.repeat(np.arange(len(y)), repeats)
        self.form_ = ClassNetworks(self._train(X, start, slope, pool))
        return self


def _standardised(y: Array, weight: Array) -> tuple[Array, float, float]:
    low, centre, high = quantile(y, weight, np.array([5, 50, 95]) / 100)
    spread = (high - low) / 3.29 or np.std(y) or 1.0
    return ((y - centre) / spread).astype(np.float32), float(centre), float(spread)


class NetworkRegressor(Regressor, _Network):
    """Huber loss, so that a few wild targets do not bend the fit."""

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        X, y, weight = self._prepare(X, y, sample_weight)
        (target, centre, spread), row_weight = _standardised(y, weight), weight.astype(np.float32)

        def slope(output: Array, rows: Array) -> Array:
            return np.clip(output - target[rows, None], -1, 1) * row_weight[rows, None]

        self.form_ = ValueNetworks(self._train(X, np.zeros(1), slope, np.arange(len(y))), centre, spread)
        return self


class DensityNetwork(Regressor, _Network):
    """Each network gives every row a mixture, fitted by maximum likelihood. `predict` gives the median of them all."""

    def _noise_for(self, rows: int) -> float:
        """A density is far quicker than a value to fit a small table's accidents."""
        return min(self.noise * (5000 * self.share_of_rows_ / rows) ** 1.3, max(self.noise, 0.4))

    def _steps_for(self, rows: int) -> int:
        return int(np.clip(min(0.45 * rows, 50 * np.sqrt(rows)), 150, 24_000))

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None, share_of_rows: float = 1.0) -> Self:
        """Noise widens the densities. A fold's model must get the whole table's, since it calibrates their widths."""
        X, y, weight = self._prepare(X, y, sample_weight)
        self.share_of_rows_ = share_of_rows
        (target, centre, spread), row_weight = _standardised(y, weight), weight.astype(np.float32)

        def slope(output: Array, rows: Array) -> Array:
            log_weight, middle, log_width = mixture_parts(np.ascontiguousarray(output.transpose(2, 0, 1)))
            _, share, by_centre, by_width = likelihood_slopes(target[rows], log_weight, middle, log_width)
            # A width at its limit is not pushed beyond, and a wild target pushes no harder than a bad one.
            by_width = by_width.clip(-5.0 * (log_width < LOG_WIDTHS[1]), 1.0 * (log_width > LOG_WIDTHS[0]))
            slopes = np.concatenate([np.exp(log_weight) - share, by_centre * CENTRE_STEP, by_width], dtype=np.float32)
            return (slopes * row_weight[rows]).transpose(1, 2, 0).copy()

        places = quantile(target, weight, (np.arange(COMPONENTS) + 0.5) / COMPONENTS)
        start = np.concatenate([np.zeros(COMPONENTS), places / CENTRE_STEP, np.full(COMPONENTS, -1.5)])
        layers = self._train(X, start, slope, np.arange(len(y)))
        self.form_ = DensityNetworks([(a.astype(np.float32), b.astype(np.float32)) for a, b in layers], centre, spread)
        return self

    def predict_components(self, X: Array) -> Array:
        X = checked(self, X)
        return self.form_(X)

    def predict(self, X: Array) -> Array:
        return Densities(self.predict_components(X)).at_levels([0.5])[0][:, 0]

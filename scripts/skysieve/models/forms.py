"""
What skysieve's own estimators have learnt, as arrays. A form is what is stored, and it predicts without
scikit-learn: a classifier's gives a column for each class, and a regressor's a value.
"""

from dataclasses import dataclass

import numpy as np

from skysieve.core.arrays import Array, in_blocks, softmax, squash
from skysieve.core.declared import declared
from skysieve.models.kernels import kernel_sums, log_kernel_sums
from skysieve.models.layers import Layers, last_layer
from skysieve.models.mixture import Mixture
from skysieve.stats.density import packed

CENTRE_STEP = 0.1  # a centre must be placed to within its width, so it takes smaller steps than the other outputs
LOG_WIDTHS = (-8.0, 1.0)  # of a density's components, in units of the targets' spread


@declared("class networks")
@dataclass
class ClassNetworks:
    layers: Layers

    def __call__(self, X: Array) -> Array:
        return softmax(last_layer(self.layers, X))


@declared("value networks")
@dataclass
class ValueNetworks:
    layers: Layers
    centre: float
    spread: float

    def __call__(self, X: Array) -> Array:
        return last_layer(self.layers, X).ravel() * self.spread + self.centre


def mixture_parts(output: Array) -> tuple[Array, Array, Array]:
    """A density network's last layer, along the first axis, as its components' log weights, centres and log widths."""
    odds, centre, log_width = np.split(output, 3)
    odds = np.maximum(odds - odds.max(axis=0), -20)
    return odds - np.log(np.exp(odds).sum(axis=0)), centre * CENTRE_STEP, log_width.clip(*LOG_WIDTHS)


@declared("density networks")
@dataclass
class DensityNetworks:
    """Gives the components of all of the networks, as stats/density.py packs them."""

    layers: Layers  # in single precision, which doubles the speed
    centre: float
    spread: float

    def __call__(self, X: Array) -> Array:
        output = last_layer(self.layers, X.astype(np.float32), lambda each: each.transpose(1, 2, 0))
        parts = mixture_parts(np.ascontiguousarray(output.transpose(1, 2, 0), float))
        log_weight, centre, log_width = (each.reshape(len(each) * output.shape[2], len(X)) for each in parts)
        weight = np.exp(log_weight) / output.shape[2]
        return packed(weight, centre * self.spread + self.centre, log_width + np.log(self.spread))


@declared("class mixtures")
@dataclass
class ClassMixtures:
    log_prior: Array
    mixtures: list[Mixture]

    def _log_joint(self, X: Array) -> Array:
        columns = np.ascontiguousarray(X.T)
        pairs = zip(self.log_prior, self.mixtures, strict=True)
        return np.array([prior + each.expect(columns)[0] for prior, each in pairs]).T

    def __call__(self, X: Array) -> Array:
        return softmax(in_blocks(self._log_joint, X, 8192))


@declared("class histograms")
@dataclass
class ClassHistograms:
    log_prior: Array
    edges: list[Array]  # of each feature
    log_share: list[Array]  # of each feature: bins x classes

    def __call__(self, X: Array) -> Array:
        columns = zip(X.T, self.edges, self.log_share, strict=True)
        return softmax(self.log_prior + sum(share[np.searchsorted(edges, x)] for x, edges, share in columns))


@declared("kernel sum")
@dataclass
class KernelSum:
    centres: Array
    weights: Array
    gamma: float
    intercept: float = 0.0

    def __call__(self, X: Array, precision: type = float) -> Array:
        return kernel_sums(X, self.centres, self.weights, self.gamma, precision) + self.intercept


@declared("class densities")
@dataclass
class ClassDensities:
    sums: list[KernelSum]

    def __call__(self, X: Array) -> Array:
        return softmax(np.column_stack([log_kernel_sums(X, one.centres, one.weights, one.gamma) for one in self.sums]))


@declared("plane")
@dataclass
class Plane:
    normal: Array
    intercept: float

    def __call__(self, X: Array, precision: type = float) -> Array:
        return X @ self.normal + self.intercept


@declared("margins")
@dataclass
class Margins:
    machines: list[Plane | KernelSum]  # one for two classes, or else one for each

    def margins(self, X: Array) -> Array:
        found = [machine(X, np.float32) for machine in self.machines]
        return np.column_stack(found) if found[1:] else found[0]

    def __call__(self, X: Array) -> Array:
        return squash(self.margins(X))

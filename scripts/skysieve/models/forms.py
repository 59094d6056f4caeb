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

"""What is predicted of a measured quantity: a value, and a density about it."""

from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from skysieve.core.arrays import Array
from skysieve.stats.density import Densities, after
from skysieve.tasks.task import Prediction

QUANTILES = {"lo95": 0.025, "lo68": 0.16, "median": 0.5, "hi68": 0.84, "hi95": 0.975}


class FittedValue(Prediction):
    """
    One number for each row; or rows x (that number, and then a density's components). The number is NaN if the
    model gave only a density, and its median then stands for it.
    """

    positive: ClassVar[bool] = False

    @classmethod
    def of(cls, fit: Array | float, components: Array) -> Self:
        return cls(after(fit, components))

    @property
    def lacks_density(self) -> bool:
        return self.values.ndim == 1

    @property
    def components(self) -> Array:
        return self.values[:, 1:]

    @cached_property
    def densities(self) -> Densities:
        return Densities(self.components, self.positive)

    @cached_property
    def quantiles(self) -> dict[str, Array]:
        return dict(zip(QUANTILES, self.densities.at_levels(list(QUANTILES.values()))[0].T, strict=True))

    def chosen(self) -> Array:
        fit = self.values if self.lacks_density else self.values[:, 0]
        if np.isnan(fit).any():
            fit = np.where(np.isnan(fit), self.quantiles["median"], fit)
        return np.maximum(fit, 0) if self.positive else fit

    def at(self, y: Array) -> tuple[Array, Array]:
        """Each row's density at its true value, and its probability below that (the PIT)."""
        y = np.maximum(y, self.densities.floor)[:, None]
        return self.densities.pdf(y)[:, 0], self.densities.cdf(y)[:, 0]


class FittedRedshift(FittedValue):
    positive = True

"""The region of feature space that the training rows cover."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from skysieve.core.arrays import Array, evenly
from skysieve.core.declared import declared
from skysieve.models.scaling import Scaling, fit_scaling

GRIDS = (20, 14, 10, 7, 5, 3, 1)  # cells along each axis, finest first
AXES = 4
STRAYS = 0.01  # the share of rows like the training rows that the ranges may flag; the grid may flag half as many
TRIAL_ROWS = 30_000


@declared("coverage")
@dataclass
class Coverage:
    """
    A row is covered if it lies within the training range of every feature and of every principal component, no
    further from the centre than training rows do, and in or next to an occupied cell of a grid over the leading
    four components. A gap is taken to hold what the row's other features foretell.
    """

    scaler: Scaling
    box: tuple[Array, Array]  # the least and the most of each feature
    low: Array  # of each component
    high: Array
    near: Array
    radius: float | None = None  # squared

    @classmethod
    def around(cls, X: Array, margin: float = 0.0, cells: int = GRIDS[0]) -> Coverage:
        """`margin` widens each range by that share of its width."""
        scaler = fit_scaling("whiten", X)
        Z, least, most = scaler(X), np.nan_to_num(np.fmin.reduce(X)), np.nan_to_num(np.fmax.reduce(X))
        room = margin * (most - least)
        slack = margin * np.ptp(Z, axis=0) + 1e-6
        box = least - room, most + room
        result = cls(scaler, box, Z.min(axis=0) - slack, Z.max(axis=0) + slack, np.zeros(0, bool))
        result._lay_grid(Z, cells)
        return result

    def _lay_grid(self, Z: Array, cells: int) -> None:
        axes = min(AXES, Z.shape[1])
        self.near = np.zeros((cells + 2,) * axes, bool)
        self.near.flat[self._cell(Z)] = True
        for axis in range(axes):
            self.near |= np.roll(self.near, 1, axis) | np.roll(self.near, -1, axis)

    @classmethod
    def fitted(cls, X: Array, fold: Array) -> Coverage:
        """
        With many features or few rows, most new rows leave some range by chance. So the margin and the grid are
        set to pass nearly all of the rows that each fold held out.
        """
        rows = evenly(len(X), TRIAL_ROWS)
        sample, part = X[rows], fold[rows] % 5
        trials = [(sample[part != k], sample[part == k]) for k in np.unique(part) if (part != k).any()]
        regions = [(cls.around(seen), seen, held) for seen, held in trials or [(sample, sample)]]
        margin = np.quantile(np.concatenate([each._excess(held) for each, _, held in regions]), 1 - STRAYS)
        radius = max(_squared(each.scaler(held)).max() for each, _, held in regions)

        def strays(cells: int) -> float:
            for region, seen, _ in regions:
                region._lay_grid(region.scaler(seen), cells)
            return np.concatenate([~each.near.take(each._cell(each.scaler(held))) for each, _, held in regions]).mean()

        result = cls.around(X, float(margin), next(cells for cells in GRIDS if strays(cells) <= STRAYS / 2))
        result.radius = max(radius, _squared(result.scaler(X)).max()) * (1 + 1e-9)
        return result

    def _excess(self, X: Array) -> Array:
        """How far each row lies outside the ranges, in their widths. A constant feature has no width to add to."""
        found = np.zeros(len(X))
        for values, low, high in ((X, *self.box), (self.scaler(X), self.low, self.high)):
            width = np.where(high > low, high - low, np.inf)
            found = np.fmax(found, np.fmax.reduce(np.maximum(low - values, values - high) / width, axis=1))
        return found

    def _cell(self, Z: Array) -> Array:
        cells = len(self.near) - 2
        place = (Z[:, :AXES] - self.low[:AXES]) * (cells / (self.high - self.low)[:AXES])
        steps = np.clip(place, 0, cells - 1, out=place).astype(np.int32) + 1
        return reduce(lambda cell, step: cell * (cells + 2) + step, steps.T)

    def excludes(self, X: Array) -> Array:
        Z = self.scaler(X)
        result = ~self.near.take(self._cell(Z))
        if self.radius and Z.shape[1] > AXES:  # with fewer, the grid sees all that the radius would
            result |= _squared(Z) > self.radius
        for values, low, high in ((X, *self.box), (Z, self.low, self.high)):
            for column, least, most in zip(values.T, low, high, strict=True):
                result |= (column < least) | (column > most)
        return result


def _squared(Z: Array) -> Array:
    return np.einsum("ij,ij->i", Z, Z)

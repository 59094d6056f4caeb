"""The region of feature space that the training rows cover."""

from functools import reduce
from itertools import product

import numpy as np

from skysieve.arrays import Array
from skysieve.models.scaling import Scaler

CELLS = 20
AXES = 4


class Coverage:
    """
    A row is covered if it lies within the training range of every feature and of every principal
    component, and in or next to an occupied cell of a grid over the leading four components.
    """

    def __init__(self, X: Array) -> None:
        self.scaler = Scaler("whiten", X)
        self.box = X.min(axis=0), X.max(axis=0)
        Z = self.scaler(X)
        self.low, self.high = Z.min(axis=0) - 1e-6, Z.max(axis=0) + 1e-6
        axes = min(AXES, Z.shape[1])
        occupied = np.zeros((CELLS + 2,) * axes, bool)
        occupied.flat[self._cell(Z)] = True
        self.near = np.zeros_like(occupied)
        for step in product((-1, 0, 1), repeat=axes):
            self.near |= np.roll(occupied, step, axis=range(axes))

    def _cell(self, Z: Array) -> Array:
        place = (Z[:, :AXES] - self.low[:AXES]) * (CELLS / (self.high - self.low)[:AXES])
        steps = np.clip(place, 0, CELLS - 1, out=place).astype(np.int32) + 1
        return reduce(lambda cell, step: cell * (CELLS + 2) + step, steps.T)

    def locate(self, X: Array) -> tuple[Array, Array]:
        """Each row's cell, and whether it lies outside the covered region."""
        Z = self.scaler(X)
        cell = self._cell(Z)
        result = ~self.near.take(cell)
        for values, low, high in ((X, *self.box), (Z, self.low, self.high)):
            for column, least, most in zip(values.T, low, high, strict=True):
                result |= (column < least) | (column > most)
        return cell, result

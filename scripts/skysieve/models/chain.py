"""A fitted model's prediction as plain functions of arrays. Loading one does not import scikit-learn."""

from collections.abc import Callable

from skysieve.arrays import Array


class Chain:
    def __init__(self, *steps: Callable[[Array], Array]) -> None:
        self.steps = steps

    def __call__(self, X: Array) -> Array:
        for step in self.steps:
            X = step(X)
        return X

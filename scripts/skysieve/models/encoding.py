"""A category as numbers: a flag for each common value and, if there are many others, the mean target of each."""

from dataclasses import dataclass

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared

MOST_FLAGS = 12
FEWEST_ROWS = 5  # of a value that gets a flag
PRIOR_ROWS = 10  # a value's mean target is drawn towards the overall one, as by so many rows
PARTS = 5


def _places(codes: Array, size: int) -> Array:
    """The last place is for gaps, and for values that the fitted rows lacked."""
    return np.where((codes > -0.5) & (codes < size - 1.5), codes + 0.5, size - 1).astype(int)


def _mean_targets(places: Array, size: int, targets: Array) -> Array:
    """Less the overall mean. `targets` is rows x outputs."""
    sums = np.column_stack([np.bincount(places, each - each.mean(), size) for each in targets.T])
    return sums / (np.bincount(places, minlength=size) + PRIOR_ROWS)[:, None]


@declared("encoding")
@dataclass
class Encoding:
    column: int
    flagged: Array  # the places that have a flag
    table: Array  # places x (flags, then mean targets)

    def __call__(self, X: Array) -> Array:
        return self.table[_places(X[:, self.column], len(self.table))]

    def cross_fitted(self, X: Array, targets: Array) -> Array:
        """For the fitted rows themselves. A mean that held the row's own target would be trusted too much."""
        result, size, part = self(X), len(self.table), np.arange(len(X)) % PARTS
        if result.shape[1] > len(self.flagged):
            places = _places(X[:, self.column], size)
            for held in (part == each for each in range(PARTS)):
                result[held, len(self.flagged) :] = _mean_targets(places[~held], size, targets[~held])[places[held]]
        return result


def fit_encoding(X: Array, column: int, targets: Array) -> Encoding:
    size = int(np.fmax.reduce(X[:, column], initial=0)) + 2
    places = _places(X[:, column], size)
    counts = np.bincount(places, minlength=size)
    values = np.count_nonzero(counts)
    commonest = np.argsort(-counts, kind="stable")[:MOST_FLAGS]
    # Of two values, one flag says all.
    flagged = commonest[1:2] if values <= 2 else commonest[counts[commonest] >= FEWEST_ROWS]
    table = 1.0 * (np.arange(size)[:, None] == flagged)
    if values > MOST_FLAGS or not len(flagged):
        table = np.hstack([table, _mean_targets(places, size, targets)])
    table[counts == 0] = table[-1] if counts[-1] else counts @ table / len(X)
    return Encoding(column, flagged, table)

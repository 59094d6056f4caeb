"""Find a survey's rows that the champion was fitted on. Their scores are flattered."""

import numpy as np

from skysieve.core.arrays import Array
from skysieve.surveys.pieces import Part, Pieces

BITS = 24
MIX = np.uint64(0x9E3779B97F4A7C15)


def row_keys(X: Array) -> Array:
    """A hash of each row of a matrix in single precision."""
    keys = np.zeros(len(X), np.uint64)
    for column in X.T:
        # NaN and 0 each have several spellings.
        keys += np.where(np.isnan(column), np.inf, column + np.float32(0)).view(np.uint32)
        keys *= MIX
    return keys


def training_rows(pieces: Pieces, sample: Part, train: Array) -> Array | None:
    """Those with a training row's features. None if the features are so coarse that they often agree by chance."""
    known, sieve = np.unique(row_keys(train)), np.zeros(2**BITS, bool)
    sieve[known >> np.uint64(64 - BITS)] = True

    def matches(X: Array) -> Array:
        keys = row_keys(X)
        rows = np.flatnonzero(sieve[keys >> np.uint64(64 - BITS)])
        return rows[known.take(np.searchsorted(known, keys[rows]), mode="clip") == keys[rows]]

    by_chance = len(matches(np.random.default_rng(0).permuted(sample.single[:50_000], axis=0)))
    if by_chance > 0.1 * len(matches(sample.single[:50_000])) or len(known) < len(train) / 10:
        return None
    return np.concatenate([part.rows[matches(part.single)] for part in pieces])

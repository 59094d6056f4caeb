"""A survey's class shares, if each class looks there as it does in the labelled table."""

import numpy as np

from skysieve.core.arrays import Array
from skysieve.stats.resampling import REPLICATES, Bootstrap

MOST_STEPS = 6  # of confidence, for each class
STEP_ROWS = 25
UNSEEN = 0.1  # the rows that a class is taken to have in a cell where none was seen
ROUNDS = 300


def reweigh(probabilities: Array, factors: Array) -> Array:
    """Rows x classes, for shares that are `factors` times those of the labelled table."""
    odds = probabilities * factors
    return odds / odds.sum(axis=1, keepdims=True)


def _cells(labelled: Array, y: Array, survey: Array, prior: Array) -> tuple[Array, Array]:
    """By the likeliest class at equal shares, and by how sure that is."""
    own, other = (reweigh(each, 1 / prior) for each in (labelled, survey))
    cells = [MOST_STEPS * each.argmax(axis=1) for each in (own, other)]
    for label in range(len(prior)):
        sure = own[(y == label) & (cells[0] // MOST_STEPS == label), label]
        if (steps := min(len(sure) // STEP_ROWS, MOST_STEPS)) > 1:
            edges = np.quantile(sure, np.arange(1, steps) / steps)
            for found, scores in zip(cells, (own, other), strict=True):
                rows = found // MOST_STEPS == label
                found[rows] += np.searchsorted(edges, scores[rows, label])
    return cells[0], cells[1]


def _most_likely(tables: Array, counts: Array, start: Array) -> Array:
    """By expectation-maximisation. `tables` is replicates x classes x cells, and `counts` replicates x cells."""
    tables, counts = tables / tables.sum(axis=2, keepdims=True), counts / counts.sum(axis=1, keepdims=True)
    shares = np.broadcast_to(start, tables.shape[:2])
    for _ in range(ROUNDS):
        mixed = (shares[:, None] @ tables)[:, 0] + 1e-300
        before, shares = shares, shares * (tables @ (counts / mixed)[:, :, None])[:, :, 0]
        if np.abs(shares - before).max() < 1e-6:
            break
    return shares


def fit_shares(labelled: Array, y: Array, bootstrap: Bootstrap, survey: Array) -> tuple[Array, Array]:
    """
    From the calibrated probabilities of both. Returns the shares, and their replicates as classes x replicates.
    Counting in cells needs only that the scores are alike, and not that they are true probabilities.
    """
    classes, rng = labelled.shape[1], np.random.default_rng(0)
    prior, size = np.bincount(y, bootstrap.weight, classes) / bootstrap.weight.sum(), classes * MOST_STEPS
    own, other = _cells(labelled, y, survey, prior)
    used, counts = np.unique(np.concatenate([own, other])), np.bincount(other, minlength=size)
    table = np.bincount(y * size + own, bootstrap.weight, classes * size).reshape(classes, size)[:, used]
    unseen = UNSEEN * min(1, 2 * MOST_STEPS / len(used))
    shares = _most_likely(table[None] + unseen, counts[None, used], np.full(classes, 1 / classes))[0]
    drawn = np.array([bootstrap.tally(own, size, y == label)[used] for label in range(classes)]).transpose(2, 0, 1)
    drawn += rng.gamma(3 * unseen, size=drawn.shape)
    # Half a row of each class, so that a survey of a few rows leaves its shares open.
    noisy = rng.gamma(
        counts[used] + 0.5 * (table / table.sum(axis=1, keepdims=True)).sum(axis=0), size=(REPLICATES, len(used))
    )
    return shares, _most_likely(drawn, noisy, 0.98 * shares + 0.02 / classes).T

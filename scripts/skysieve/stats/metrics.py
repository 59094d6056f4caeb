"""The parts of metrics, written over tallies, so that a value and its bootstrap share the code."""

import numpy as np

from skysieve.core.arrays import Array, evenly
from skysieve.stats.resampling import Bootstrap, Sample
from skysieve.stats.weighted import quantile

Tally = Bootstrap | Sample
BOOTSTRAP_LEVELS = 500  # replicates work on ranks coarsened to this many levels


def ratio(top: Array, bottom: Array) -> Array:
    """0 where there is nothing to divide by, as astroML has it."""
    return top / np.where(bottom > 0, bottom, 1)


def mean(values: Array, rows: Tally) -> Array:
    one_bin = np.zeros(len(values), int)
    return rows.tally(one_bin, 1, values)[0] / rows.tally(one_bin, 1)[0]


def median(values: Array, rows: Tally) -> Array:
    if isinstance(rows, Sample):
        return np.atleast_1d(quantile(values, rows.weight, 0.5))
    # The levels crowd round the middle, where a replicate's median falls.
    reach = min(0.5, 20 / np.sqrt(rows.objects))
    marks = np.unique(quantile(values, rows.weight, np.linspace(0.5 - reach, 0.5 + reach, BOOTSTRAP_LEVELS)))
    running = rows.tally(np.searchsorted(marks, values), len(marks) + 1).cumsum(axis=0)
    return marks[np.minimum((running < running[-1] / 2).sum(axis=0), len(marks) - 1)]


def confusion(y: Array, chosen: Array, size: int, rows: Tally) -> Array:
    """True class x chosen class x replicates."""
    return rows.tally(y * size + chosen, size**2).reshape(size, size, -1)


def ranking(member: Array, score: Array, rows: Tally) -> tuple[Array, Array]:
    """Average precision and ROC AUC. Only the members' scores are thresholds that matter."""
    if not member.any():
        return np.full(1, np.nan), np.full(1, np.nan)
    marks = np.unique(score[member])
    marks = marks[evenly(len(marks), BOOTSTRAP_LEVELS)] if isinstance(rows, Bootstrap) else marks
    # Even bins lie between the marks and odd ones on them; then the highest scores come first.
    below = np.searchsorted(marks, score)
    bins = 2 * below + (marks[np.minimum(below, len(marks) - 1)] == score)
    tally = rows.tally(2 * bins + member, 4 * len(marks) + 2)
    false, true = tally[-2::-2], tally[::-2]
    found, wrong = true.cumsum(axis=0), false.cumsum(axis=0)
    precision = ratio((true * ratio(found, found + wrong)).sum(axis=0), found[-1])
    return precision, ratio((false * (found - true / 2)).sum(axis=0), found[-1] * wrong[-1])

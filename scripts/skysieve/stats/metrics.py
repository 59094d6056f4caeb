"""Every metric, written once over tallies, so that the value and its bootstrap share the code."""

import numpy as np

from skysieve.arrays import Array, evenly
from skysieve.stats.resampling import Bootstrap, Sample

Rows = Bootstrap | Sample
OUTLIER = 0.05
BOOTSTRAP_LEVELS = 500  # replicates work on ranks coarsened to this many levels


def ratio(top: Array, bottom: Array) -> Array:
    """0 where there is nothing to divide by, as astroML has it."""
    return top / np.where(bottom > 0, bottom, 1)


def decide(scores: Array) -> Array:
    """The estimator's own rule."""
    return (scores > 0.5).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)


def against_rest(y: Array, scores: Array) -> list[tuple[Array, Array]]:
    """(is in the class, score) for the positive class, or for each of several."""
    return [(y == 1, scores)] if scores.ndim == 1 else [(y == k, column) for k, column in enumerate(scores.T)]


def confusion(y: Array, chosen: Array, n_classes: int, rows: Rows) -> Array:
    """True class x chosen class x replicates."""
    return rows.tally(y * n_classes + chosen, n_classes**2).reshape(n_classes, n_classes, -1)


def _levels(marks: Array, rows: Rows) -> Array:
    marks = np.unique(marks)
    return marks[evenly(len(marks), BOOTSTRAP_LEVELS)] if isinstance(rows, Bootstrap) else marks


def _ranking(member: Array, score: Array, rows: Rows) -> tuple[Array, Array]:
    """Average precision and ROC AUC. Only the members' scores are thresholds that matter."""
    if not member.any():
        return np.full(1, np.nan), np.full(1, np.nan)
    marks = _levels(score[member], rows)
    # Even bins lie between the marks and odd ones on them; then the highest scores come first.
    below = np.searchsorted(marks, score)
    bins = 2 * below + (marks[np.minimum(below, len(marks) - 1)] == score)
    tally = rows.tally(2 * bins + member, 4 * len(marks) + 2)
    false, true = tally[-2::-2], tally[::-2]
    found, wrong = true.cumsum(axis=0), false.cumsum(axis=0)
    precision = ratio((true * ratio(found, found + wrong)).sum(axis=0), found[-1])
    return precision, ratio((false * (found - true / 2)).sum(axis=0), found[-1] * wrong[-1])


def class_counts(y: Array, matrix: Array) -> tuple[Array, Array, Array]:
    """Hits, members and selected rows of the positive class, or of each class that has members."""
    wanted = [1] if len(matrix) == 2 else np.flatnonzero(np.bincount(y)).tolist()
    return np.einsum("kkr->kr", matrix)[wanted], matrix.sum(axis=1)[wanted], matrix.sum(axis=0)[wanted]


def classification(y: Array, scores: Array, chosen: Array, rows: Rows) -> dict[str, Array]:
    n_classes = 2 if scores.ndim == 1 else scores.shape[1]
    matrix = confusion(y, chosen, n_classes, rows)
    hits, members, selected = class_counts(y, matrix)
    pairs = [pair for pair in against_rest(y, scores) if n_classes == 2 or pair[0].any()]
    precision, auc = np.mean([_ranking(*pair, rows) for pair in pairs], axis=0)
    return {
        "completeness": ratio(hits, members).mean(axis=0),
        "contamination": ratio(selected - hits, selected).mean(axis=0),
        "accuracy": np.trace(matrix) / matrix.sum(axis=(0, 1)),
        "f1": ratio(2 * hits, members + selected).mean(axis=0),
        "average_precision": precision,
        "roc_auc": auc,
    }


def _median(values: Array, rows: Rows) -> Array:
    if isinstance(rows, Sample):
        return np.median(values, keepdims=True)
    # The levels crowd round the middle, where a replicate's median falls.
    reach = min(0.5, 20 / np.sqrt(len(values)))
    marks = np.unique(np.quantile(values, np.linspace(0.5 - reach, 0.5 + reach, BOOTSTRAP_LEVELS)))
    running = rows.tally(np.searchsorted(marks, values), len(marks) + 1).cumsum(axis=0)
    return marks[np.minimum((running < running[-1] / 2).sum(axis=0), len(marks) - 1)]


def redshift_error(y: Array, fit: Array) -> Array:
    return (fit - y) / (1 + y)


def regression(y: Array, fit: Array, rows: Rows) -> dict[str, Array]:
    one_bin = np.zeros(len(y), int)
    count = rows.tally(one_bin, 1)[0]

    def mean(values: Array) -> Array:
        return rows.tally(one_bin, 1, values)[0] / count

    result = {"rms": np.sqrt(mean((fit - y) ** 2)), "mae": mean(np.abs(fit - y))}
    if y.min() > -1:  # otherwise the target is no redshift, and 1 + z may be 0
        e = redshift_error(y, fit)
        result["bias"] = _median(e, rows)
        result["sigma_mad"] = 1.4826 * _median(np.abs(e - np.median(e)), rows)
        result["outlier_fraction"] = mean((np.abs(e) > OUTLIER).astype(float))
    return result

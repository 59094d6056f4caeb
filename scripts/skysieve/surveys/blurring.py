"""The labelled rows as they would be if the survey's greater scatter were all measurement noise."""

import numpy as np
import scipy

from skysieve.champion.champion import Champion
from skysieve.core.arrays import Array, evenly, evenly_by
from skysieve.surveys.reference import Reference

ROWS = 12_000
FEWEST_ROWS = 50


def _covariance(X: Array) -> Array:
    centred = np.nan_to_num(X - np.nanmean(X, axis=0))
    known = np.sqrt(np.isfinite(X).sum(axis=0))
    return centred.T @ centred / np.outer(known, known)


def _excess(own: Array, survey: Array) -> Array:
    """Directions x features: the scatter that the survey has beyond the labelled rows, and beyond chance."""
    low, high = np.nanquantile(np.vstack([own, survey]), [0.005, 0.995], axis=0)
    unit = np.where(high > low, high - low, 1)
    before, after = (_covariance(each.clip(low, high) / unit) + 1e-7 * np.eye(len(unit)) for each in (own, survey))
    ratios, directions = scipy.linalg.eigh(after, before)
    chance = 2 * np.sqrt((1 + len(unit)) * (1 / len(own) + 1 / len(survey)))
    return (before @ directions * np.sqrt((ratios - 1) * (ratios > 1 + chance))).T * unit


def blurred(champion: Champion, reference: Reference, alike: Array, survey: Array) -> Reference | None:
    """`alike` are the rows that have the survey's shares. None if the survey scatters no more than they do."""
    own, survey, recipe = reference.X[alike], survey[evenly(len(survey), ROWS)], champion.recipe
    known = np.minimum(*(np.isfinite(each).sum(axis=0) for each in (own, survey)))
    columns = [at for at in range(len(recipe.features)) if at not in recipe.categories and known[at] >= FEWEST_ROWS]
    if not columns or not (excess := _excess(own[:, columns], survey[:, columns])).any():
        return None
    rows = evenly_by(reference.y, ROWS // len(reference.shares))
    X, y, weight = reference.X[rows], reference.y[rows], reference.weight[rows]
    X[:, columns] += np.random.default_rng(0).normal(size=(len(X), len(excess))) @ excess
    values = champion.routed(X, withheld := reference.withheld[rows]).values
    weight = weight * np.bincount(reference.y, reference.weight)[y] / np.bincount(y, weight)[y]
    return Reference(
        X, withheld, y, champion.task.by_class(values), weight, reference.objects[rows], y, values, champion.units
    )

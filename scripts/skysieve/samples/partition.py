"""Deal rows into the test set and the folds. Rows of one group always stay together."""

import numpy as np

from skysieve.config.keys import Split, SplitKeys
from skysieve.core.arrays import Array

TEST = -1  # in place of a fold


def _shuffled_units(strata: Array, groups: Array | None, seed: int) -> tuple[Array, Array, Array]:
    """Each row's unit, each unit's stratum, and the units in random order within each stratum."""
    unit = np.arange(len(strata)) if groups is None else np.unique(groups, return_inverse=True)[1]
    # A group counts as the rarest class in it, which spreads that class as evenly as groups allow.
    rarity = np.argsort(np.argsort(np.bincount(strata), kind="stable"))[strata]
    stratum = np.full(unit.max() + 1, rarity.max())
    np.minimum.at(stratum, unit, rarity)
    order = np.random.RandomState(seed).permutation(len(stratum))
    return unit, stratum, order[np.argsort(stratum[order], kind="stable")]


def split_rows(strata: Array, groups: Array | None, split: Split) -> tuple[Array, Array]:
    """Indices of the training and the test rows."""
    n, fraction = len(strata), split.test_fraction
    shuffled = np.random.RandomState(split.seed).permutation(n)
    if not split.stratify and groups is None:
        if split.test_first:  # scikit-learn's train_test_split
            cut = int(np.ceil(fraction * n))
            return shuffled[cut:], shuffled[:cut]
        cut = int((1 - fraction) / (1 - fraction + fraction) * n)  # astroML's split_samples, rounding and all
        return shuffled[:cut], shuffled[cut:]
    unit, stratum, order = _shuffled_units(strata * split.stratify, groups, split.seed)
    size, held = np.bincount(unit), np.zeros(len(stratum), bool)
    for members in np.split(order, np.flatnonzero(np.diff(stratum[order])) + 1):
        midpoint = size[members].cumsum() - size[members] / 2
        held[members] = midpoint < fraction * size[members].sum()
        held[members[0]] = len(members) > 1
    return shuffled[~held[unit[shuffled]]], shuffled[held[unit[shuffled]]]


def fold_numbers(strata: Array, groups: Array | None, folds: int, scheme: str, seed: int) -> Array:
    if not folds:
        return np.zeros(len(strata), int)
    if scheme == "consecutive":  # scikit-learn's unshuffled KFold
        _, first, unit = np.unique(
            np.arange(len(strata)) if groups is None else groups, return_index=True, return_inverse=True
        )
        fold = np.repeat(np.arange(folds), [len(part) for part in np.array_split(first, folds)])
        return fold[np.argsort(np.argsort(first))][unit]
    unit, _, order = _shuffled_units(strata, groups, seed + 1)
    return (np.argsort(order) % folds)[unit]


def _usable(strata: Array, fold: Array) -> bool:
    """Each stratum has test rows, if any has, and rows in two folds, if there are folds."""
    counts = np.zeros((strata.max() + 1, fold.max() + 2), int)
    np.add.at(counts, (strata, fold), 1)
    in_test, in_folds = counts[:, TEST] > 0, (counts[:, :TEST] > 0).sum(axis=1)
    return bool(in_test.all() == in_test.any() and in_folds.min() >= min(2, fold.max() + 1))


def _folds(strata: Array, groups: Array | None, given_test: Array, spec: SplitKeys) -> Array:
    train = np.flatnonzero(~given_test) if given_test.any() else split_rows(strata, groups, spec.split)[0]
    fold, own = np.full(len(strata), TEST), None if groups is None else groups[train]
    fold[train] = fold_numbers(strata[train], own, spec.cv_folds, spec.cv_scheme, spec.split.seed)
    return fold


def deal(strata: Array, groups: Array | None, tied: Array | None, given_test: Array, spec: SplitKeys) -> Array:
    """
    Each row's fold, or TEST. `tied` are the groups with their copies. Which rows are copies depends on the features,
    so the rows are dealt without regard to that, and then each copy joins its original.
    """
    fold = _folds(strata, groups, given_test, spec)
    if tied is None:
        return fold
    _, first, unit = np.unique(tied, return_index=True, return_inverse=True)
    joined = np.where(given_test, TEST, fold[first][unit])
    keeps_all = set(joined.tolist()) == set(fold.tolist())
    return joined if keeps_all and _usable(strata, joined) else _folds(strata, tied, given_test, spec)


def dealt_order(given_test: Array, seed: int) -> Array:
    """The order in which the models meet the rows, as astroML and scikit-learn leave it."""
    return np.arange(len(given_test)) if given_test.any() else np.random.RandomState(seed).permutation(len(given_test))


def capped(labels: Array, most: int, seed: int) -> Array:
    """Marks a random sample of each label's rows. The first ones might be the brightest, or of one field."""
    _, stratum, order = _shuffled_units(np.unique(labels.astype(str), return_inverse=True)[1], None, seed + 2)
    place = np.empty(len(labels), int)
    place[order] = np.arange(len(labels)) - np.searchsorted(stratum[order], stratum[order])
    return place < most

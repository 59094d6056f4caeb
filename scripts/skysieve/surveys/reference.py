"""The training rows with their out-of-fold probabilities, as they would be if they had the survey's lost bands."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from skysieve.champion.champion import Champion
from skysieve.champion.rehearsal import seen_and_held, without
from skysieve.core.arrays import Array, evenly_by, stacked
from skysieve.samples.dataset import Samples
from skysieve.stats.resampling import Bootstrap
from skysieve.surveys.pieces import single

ROWS_OF_A_CLASS = 200_000
MOST_WEIGHT = 20  # of a labelled row, towards the survey


@dataclass
class Reference:
    X: Array
    withheld: Array  # rows x the recipe's parts
    y: Array  # a fitted value counts as one class
    probabilities: Array  # rows x classes
    weight: Array
    objects: Array  # rows of one object, or of one group, are no independent evidence
    target: Array  # as it is
    values: Array  # of the predictions
    units: Array  # of the columns

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.weight, self.objects)

    @cached_property
    def shares(self) -> Array:
        return np.bincount(self.y, self.weight) / self.weight.sum()

    @cached_property
    def drawn_shares(self) -> Array:
        """Classes x replicates."""
        counts = self.bootstrap.tally(self.y, len(self.shares))
        return counts / counts.sum(axis=0)


def reference_for(champion: Champion, train: Samples, out_of_fold: Array, withheld: Array) -> Reference:
    """`withheld` is the survey's sample x parts. Only rows that the understudy was not fitted on are given its gaps."""
    task, strata = champion.task, champion.task.strata(train.y)
    objects = np.arange(len(train)) if train.groups is None else train.groups
    rows, patterns = evenly_by(strata, ROWS_OF_A_CLASS), withheld[withheld.any(axis=1)]
    X, values, lost = train.X[rows], out_of_fold[rows], len(patterns) / max(len(withheld), 1)

    def weights(taken: Array) -> Array:
        totals = np.bincount(strata[taken], train.weight[taken], strata.max() + 1)
        return train.weight[taken] * np.bincount(strata, train.weight)[strata[taken]] / totals[strata[taken]]

    weight, lacking = weights(rows), champion.withheld(train.lacking[rows])
    if champion.understudy and lost > 0.02:
        held = np.intersect1d(seen_and_held(task, train)[1], rows)
        gaps = patterns[np.random.default_rng(0).integers(len(patterns), size=len(held))]
        masked = without(train.X[held], gaps, champion.recipe)
        stood_in = champion.understudy(task, masked, gaps).values
        lacking = np.vstack([lacking, gaps])
        weight = np.concatenate([weight * (1 - lost), weights(held) * lost])
        rows, X, values = np.concatenate([rows, held]), np.vstack([X, masked]), stacked([values, stood_in])
    used = weight > 0.02
    X, lacking, weight, rows, values = (each[used] for each in (X, lacking, weight, rows, values))
    # Rounded as the survey's rows are, or else a value that many rows share would tell the two apart.
    X = single(X, champion.units) * champion.units
    labels, probabilities = strata[rows], task.by_class(values)
    return Reference(X, lacking, labels, probabilities, weight, objects[rows], train.y[rows], values, champion.units)

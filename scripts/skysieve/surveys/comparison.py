"""From a sample of a scored survey: its class shares, and whether it differs from the labelled rows in more."""

from functools import cached_property

import numpy as np

from skysieve.champion.champion import Champion
from skysieve.core.arrays import Array
from skysieve.stats.resampling import REPLICATES
from skysieve.stats.shares import fit_shares
from skysieve.surveys import shift
from skysieve.surveys.pieces import Part, single
from skysieve.surveys.reference import Reference

SHARES, FEATURES = "shares", "features"
LEAST_AUC, LEAST_AUC_AT_TOP = 0.53, 0.56  # the scores of the top rows come from different fits, which tells a little
MANY_OUTSIDE, FEW_UNSUPPORTED = 0.05, 0.01
MISLED = 0.1  # a change of share so large that the features must show it


class Comparison:
    def __init__(self, champion: Champion, reference: Reference, sample: Part) -> None:
        """`sample` has scored rows only."""
        self.champion, self.reference, self.sample = champion, reference, sample
        self.X, self.probabilities = sample.X, champion.task.by_class(champion.task.read(sample.table))
        self.outside = sample.table["outside_training"].to_numpy().astype(bool)
        self.shares, self.drawn = np.ones(1), np.ones((1, REPLICATES))
        if champion.task.classifying:
            self.shares, self.drawn = fit_shares(
                reference.probabilities, reference.y, reference.bootstrap, self.probabilities
            )
        self.alike, self.contest, self.is_told_apart = self._compare(self.shares)
        if self.is_told_apart and np.abs(self.shares - reference.shares).max() > MISLED:
            # A weak model's out-of-fold scores are unlike its final ones, and can mislead the shares.
            alike, contest, is_told_apart = self._compare(reference.shares)
            if not is_told_apart:
                self.alike, self.contest, self.is_told_apart = alike, contest, False
                self.shares, self.drawn = reference.shares, reference.drawn_shares

    def _compare(self, shares: Array) -> tuple[Array, shift.Contest, bool]:
        """The labelled rows at these shares, their contest with the survey, and whether the two differ."""
        reference, recipe = self.reference, self.champion.recipe
        alike = shift.remixed(reference, shares, np.ones(len(reference.y), bool))
        contest = shift.contest(reference, alike, self.X, recipe.categories)
        differ = contest.shows_a_shift(LEAST_AUC) or shift.misfits_in_a_column(reference, alike, self.X, recipe)
        return alike, contest, differ

    @cached_property
    def _at_top(self) -> shift.Contest:
        """A rare class can differ without moving the whole survey."""
        point, reference = self.champion.rule.operating_point(), self.reference
        least = min(point["threshold"], 0.5) if point and self.champion.task.has_threshold else np.inf
        own = shift.remixed(reference, self.shares, reference.probabilities[:, -1] >= least)
        return shift.contest(
            reference, own, self.X[self.probabilities[:, -1] >= least], self.champion.recipe.categories
        )

    @cached_property
    def is_shifted(self) -> bool:
        """Beyond its shares and its lost bands."""
        usual = MANY_OUTSIDE * len(self.outside)
        has_strays = bool(self.outside.sum() > usual + 2 * np.sqrt(usual) + 2)
        return bool(has_strays or self.is_told_apart or self._at_top.shows_a_shift(LEAST_AUC_AT_TOP))

    @property
    def auc(self) -> float:
        """How well the survey can be told from the labelled rows."""
        return max(self.contest.auc, self._at_top.auc, 0.5)

    @cached_property
    def shares_differ(self) -> bool:
        scatter = (self.drawn - self.reference.drawn_shares).std(axis=1)
        sigmas = 2.6 + 0.1 * len(self.shares)  # each class is another chance of a fluke
        return bool((np.abs(self.shares - self.reference.shares) > sigmas * scatter + 1e-9).any())

    @cached_property
    def lost(self) -> list[str]:
        """The inputs that many rows went to the understudy for."""
        shares = self.sample.withheld.mean(axis=0)
        return [part for part, share in zip(self.champion.recipe.parts, shares, strict=True) if share > MANY_OUTSIDE]

    @property
    def differs(self) -> str | None:
        return FEATURES if self.is_shifted or self.lost else SHARES if self.shares_differ else None

    @cached_property
    def unknown(self) -> Array:
        """The sample's rows that the labelled ones cannot speak for."""
        return self.outside | self.contest.unsupported(self.X)

    @cached_property
    def has_unsupported_rows(self) -> bool:
        """More than a few that are within the training rows' ranges. Finding them in the whole survey takes time."""
        return self.is_shifted and bool((self.unknown & ~self.outside).mean() > FEW_UNSUPPORTED)

    @cached_property
    def differing_features(self) -> list[tuple[int, bool]]:
        """The matrix's columns, from the one that differs most, and whether each really does."""
        own, survey = (single(each, self.reference.units) for each in (self.reference.X[self.alike], self.X))
        found = shift.distances(own, survey)
        features = len(self.champion.recipe.features)  # before their errors
        return [(at, found[at][1]) for at in sorted(range(len(found)), key=lambda at: (at >= features, -found[at][0]))]

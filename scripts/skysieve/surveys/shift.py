"""Whether a survey's features differ from the labelled rows', once those are remixed to its class shares."""

from dataclasses import dataclass

import numpy as np
import scipy

from skysieve.champion.member import Member, member_of
from skysieve.core.arrays import Array, evenly
from skysieve.features.recipe import Recipe
from skysieve.models.fitted import fit
from skysieve.models.scaling import fit_scaling
from skysieve.stats.chance import CHANCE
from skysieve.stats.metrics import ranking
from skysieve.stats.resampling import Sample
from skysieve.surveys.overlap import row_keys
from skysieve.surveys.pieces import single
from skysieve.surveys.reference import Reference

FEWEST_ROWS, MOST_ROWS = 20, 6000  # of either kind
SIGMAS = 3.3
LEVELS = np.array([0.004, 0.02, 0.07, 0.2, 0.35, 0.5, 0.65, 0.8, 0.93, 0.98, 0.996])
LEAST_MISFIT = 0.01  # as a shift of a tenth of a standard deviation makes
UNSUPPORTED_ODDS, SUPPORT = 20, 30  # a region that the survey favours so much, and that fewer labelled rows are in
TREES = {"n_estimators": 30, "learning_rate": 0.25, "num_leaves": 12, "max_bin": 63, "min_child_samples": 10}


@dataclass
class Contest:
    """A classifier's attempt to tell the survey's rows from the labelled ones."""

    auc: float
    sigmas: float
    odds: Array  # of each labelled row, out of fold: the survey's density over theirs
    teller: Member | None = None

    def shows_a_shift(self, least_auc: float) -> bool:
        return self.sigmas > SIGMAS and self.auc > least_auc

    def unsupported(self, X: Array) -> Array:
        if not self.teller or (self.odds > UNSUPPORTED_ODDS).sum() >= SUPPORT or not len(X):
            return np.zeros(len(X), bool)
        return self.teller(X)[:, 1] > UNSUPPORTED_ODDS / (1 + UNSUPPORTED_ODDS)


def remixed(reference: Reference, shares: Array, among: Array) -> Array:
    """As many of these rows as can be drawn, none twice, with the survey's shares."""
    weight = reference.weight * (shares / reference.shares)[reference.y] * among
    rows = np.flatnonzero(np.random.default_rng(0).random(len(weight)) * weight.max() < weight)
    return rows[evenly(len(rows), MOST_ROWS)]


def contest(reference: Reference, own: Array, survey: Array, categories: list[int]) -> Contest:
    """`own` are the labelled rows that take part, and `survey` is a matrix."""
    survey, odds = survey[evenly(len(survey), MOST_ROWS)], np.ones(len(reference.y))
    if min(len(own), len(survey)) < FEWEST_ROWS:
        return Contest(0.5, 0, odds)
    X, is_survey = np.vstack([reference.X[own], survey]), np.repeat([0, 1], [len(own), len(survey)])
    weight = len(X) / 2 / np.bincount(is_survey)[is_survey]
    # Equal rows share a half, or a survey row that is a labelled one would be taken for the wrong kind.
    half_of_own, half_of_survey = (_halves(single(each, reference.units)) for each in (reference.X, survey))
    half, scores = np.concatenate([half_of_own[own], half_of_survey]), np.zeros(len(X))
    for held in (0, 1):
        seen, point = half != held, TREES | {"scale": "augment"}
        if np.bincount(is_survey[seen], minlength=2).min() < 2:
            return Contest(0.5, 0, odds)
        fitted = fit("lightgbm", point, (X[seen], is_survey[seen], weight[seen]), True, categories=categories)
        teller = member_of("", "", fitted, point)
        scores[~seen], chance = teller(X[~seen])[:, 1], teller(reference.X[half_of_own == held])[:, 1]
        odds[half_of_own == held] = chance / (1 - chance + 1e-6)
    auc = float(ranking(is_survey == 1, scores, Sample(np.ones(len(X))))[1][0])
    objects = _objects(reference, own)
    return Contest(auc, (auc - 0.5) / np.sqrt((1 / objects + 1 / len(survey)) / 12), odds, teller)


def _objects(reference: Reference, own: Array) -> int:
    """Copies count once. The rows of a field count each, as long as they differ."""
    distinct = len(np.unique(row_keys(single(reference.X[own], reference.units))))
    return max(distinct, len(np.unique(reference.objects[own])))


def _halves(X: Array) -> Array:
    keys = row_keys(X)
    if len(np.unique(keys[:2000])) < 0.2 * len(keys[:2000]):  # coarse features: each kind of row must be in both
        return np.arange(len(X)) % 2
    return (keys >> np.uint64(63)).astype(int)


def _misfit(own: Array, survey: Array) -> tuple[float, int]:
    """Chi-squared between two samples, in bins that are finer in the tails; and its degrees of freedom."""
    both = np.concatenate([own, survey])
    if np.isnan(both).all():
        return 0.0, 1
    reach = min(len(own), len(survey)) * np.minimum(LEVELS, 1 - LEVELS)
    edges = np.unique(np.nanquantile(both, LEVELS[reach >= 8]))
    a, b = (np.bincount(np.searchsorted([*edges, np.inf], each), minlength=len(edges) + 2) for each in (own, survey))
    used, ratio = (a + b) > 0, np.sqrt(len(survey) / len(own))
    return float(((a * ratio - b / ratio)[used] ** 2 / (a + b)[used]).sum()), max(int(used.sum()) - 1, 1)


def misfits_in_a_column(reference: Reference, own: Array, survey: Array, recipe: Recipe) -> bool:
    """Or in a principal component. The classifier is slow to notice a small change of shape, as more noise makes."""
    survey = recipe.measures(survey[evenly(len(survey), 4 * MOST_ROWS)])
    if min(len(own), len(survey)) < FEWEST_ROWS:
        return False
    labelled, worth = recipe.measures(reference.X[own]), _objects(reference, own) / len(own)
    # Components that were fitted to one side alone would suit it better.
    scaling, harmonic = fit_scaling("augment", np.vstack([labelled, survey])), 1 / (1 / len(own) + 1 / len(survey))
    found = np.array([_misfit(a, b) for a, b in zip(scaling(labelled).T, scaling(survey).T, strict=True)])
    chi_squared, freedom = found[:, 0] * worth, found[:, 1]
    is_real = scipy.special.chdtrc(freedom, chi_squared) * len(found) < CHANCE
    return bool((is_real & ((chi_squared - freedom) / harmonic > LEAST_MISFIT)).any())


def distances(own: Array, survey: Array) -> list[tuple[float, bool]]:
    """For each feature, Kolmogorov and Smirnov's distance, with gaps as the lowest value, and whether it is real."""
    survey, found = survey[evenly(len(survey), MOST_ROWS)], []
    chance = 2 * np.sqrt(1 / max(len(own), 1) + 1 / max(len(survey), 1))
    for a, b in zip(own.T, survey.T, strict=True):
        a, b = (np.sort(np.where(np.isnan(each), -np.inf, each)) for each in (a, b))
        below = [np.searchsorted(each, np.concatenate([a, b]), "right") / max(len(each), 1) for each in (a, b)]
        distance = float(np.abs(below[0] - below[1]).max(initial=0))
        found.append((distance, bool(distance > max(chance, 0.04))))
    return found

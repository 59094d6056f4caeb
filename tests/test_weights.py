"""A row of weight k counts as k copies of it, in every figure."""

import numpy as np
import pytest
from scipy.special import softmax

from skysieve.stats.chance import chance_of
from skysieve.stats.weighted import quantile
from skysieve.tasks.blend import cross_blend
from skysieve.tasks.registry import every_task
from skysieve.tasks.scorer import Scorer

ROWS = 400


class Case:
    """Rows whose weights depend on the truth and on the error, so that ignoring them shows."""

    def __init__(self, kind, seed):
        rng = np.random.default_rng(seed)
        self.task = kind(next(names for names in ([], ["a", "b"], ["a", "b", "c"]) if kind.suits(names)))
        size, luck = len(self.task.class_names), rng.normal(size=(2, ROWS))
        if size:
            self.y = rng.integers(size, size=ROWS)
            outputs = softmax(rng.normal(size=(2, ROWS, size)) + (1 + luck[..., None]) * np.eye(size)[self.y], axis=2)
        else:
            self.y = rng.uniform(0, 1, ROWS)
            outputs = np.stack([np.ones((2, ROWS)), self.y + 0.12 * luck, rng.normal(-3, 0.1, (2, ROWS))], axis=2)
        self.members = list(map(self.task.from_estimator, outputs))
        self.weight = 1 + (self.y > 0.5) + 3 * (luck[0] > 0.5)
        self.x, self.fold = rng.normal(size=ROWS), np.arange(ROWS) % 3

    def both(self, figure):
        """`figure(rows, scorer)` for the weighted rows, the repeated ones, and the rows with no weights."""
        once, repeated = np.arange(ROWS), np.repeat(np.arange(ROWS), self.weight)
        ways = (once, 1.0 * self.weight, None), (repeated, None, repeated), (once, None, None)
        return [flat(figure(rows, Scorer(self.task, self.y[rows], weight, groups))) for rows, weight, groups in ways]


def flat(value):
    if isinstance(value, dict):
        return flat(list(value.values()))
    if isinstance(value, list | tuple):
        return np.concatenate([[], *map(flat, value)])
    return [] if value is None or isinstance(value, str) else np.ravel(value).astype(float)


@pytest.fixture(params=[(kind, seed) for kind in every_task() for seed in range(2)], ids=lambda each: each[0].__name__)
def case(request):
    return Case(*request.param)


def assert_as_repeats(weighted, repeated, unweighted, tolerance=1e-5):  # densities are in single precision
    np.testing.assert_allclose(weighted, repeated, atol=tolerance)
    if len(weighted) == len(unweighted) > 0:
        assert np.nanmax(np.abs(weighted - unweighted)) > 20 * tolerance


def test_every_metric_and_interval(case):
    weighted, repeated, unweighted = case.both(lambda rows, scorer: scorer.with_intervals(case.members[0][rows]))
    assert_as_repeats(weighted, repeated, unweighted)
    assert (weighted != unweighted)[: len(case.task.metrics)].all()


def test_curves_and_the_rates_in_bins(case):
    def figure(rows, scorer):
        outcome = scorer.outcome(prediction := case.members[0][rows])
        chance = chance_of([(scorer.y, case.x[rows])], scorer.evidence)
        return (
            chance,
            case.task.curves(scorer.y, prediction, scorer.evidence.weight),
            case.task.examine(outcome, {"x": case.x[rows]}),
        )

    assert_as_repeats(*case.both(figure))


def test_the_blend(case):
    offered = list(map(case.task.for_blend, case.members))

    def figure(rows, scorer):
        blended = cross_blend(
            case.task, scorer.y, [each[rows] for each in offered], scorer.evidence.weight, case.fold[rows]
        )
        return blended.values[np.unique(rows, return_index=True)[1]]

    assert_as_repeats(*case.both(figure), tolerance=5e-4)


@pytest.mark.parametrize("goal", [{}, {"max_contamination": 0.2}, {"min_completeness": 0.8}])
def test_the_calibration_and_the_threshold(case, goal):
    def figure(rows, scorer):
        task, weight, prediction = case.task, scorer.evidence.weight, case.members[0]
        calibrated = task.calibrated(prediction, task.calibration(scorer.y, prediction[rows], weight))
        rule = task.rule(scorer.y, calibrated[rows], weight, goal)
        return (
            calibrated.values if task.classifying else weight.sum(),
            rule.operating_point(),
            rule.operating_point(0.1),
        )

    assert_as_repeats(*case.both(figure), tolerance=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_weighted_quantiles(seed):
    rng = np.random.default_rng(seed)
    values, weight, shares = rng.normal(size=9), rng.integers(1, 6, 9), np.array([0, 0.1, 0.5, 0.77, 1])
    np.testing.assert_allclose(quantile(values, 1.0 * weight, shares), np.quantile(values.repeat(weight), shares))

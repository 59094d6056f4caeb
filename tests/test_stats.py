import numpy as np
import pytest
from astroML.utils import completeness_contamination
from scipy.stats import binomtest
from sklearn import metrics

from skysieve.candidates.candidate import Candidate
from skysieve.candidates.leaderboard import mark_ties
from skysieve.champion.coverage import Coverage
from skysieve.core.arrays import sigmoid, softmax
from skysieve.stats.calibration import fit_curve
from skysieve.stats.resampling import rate_interval
from skysieve.stats.threshold import Cuts, shift_prior
from skysieve.tasks.blend import cross_blend, fit_blend
from skysieve.tasks.registry import task_for
from skysieve.tasks.scorer import Scorer
from skysieve.tasks.two_classes import PositiveScore

TWO = task_for("classification", ["no", "yes"])


def ones(y):
    return np.ones(len(y))


def values(task, y, scores):
    return Scorer(task, y).values(task.prediction(scores))


def binary(rng, n, share=0.05, gap=2.5):
    """Labels, and each row's true probability."""
    y = (rng.random(n) < share).astype(int)
    return y, sigmoid(gap * (rng.normal(size=n) + gap * y) - gap**2 / 2 + np.log(share / (1 - share)))


@pytest.mark.parametrize("seed", range(10))
def test_binary_metrics_match_their_oracles(seed):
    y, p = binary(np.random.default_rng(seed), 500, 0.2)
    p = p.round(seed % 3 + 1) * (0.4 if seed == 9 else 1)  # ties; and once, nothing selected
    found = values(TWO, y, p)
    completeness, contamination = completeness_contamination(p > 0.5, y)
    assert found == pytest.approx(
        {
            "completeness": float(completeness),
            "contamination": float(contamination),
            "accuracy": metrics.accuracy_score(y, p > 0.5),
            "f1": metrics.f1_score(y, p > 0.5),
            "average_precision": metrics.average_precision_score(y, p),
            "roc_auc": metrics.roc_auc_score(y, p),
        }
    )


def test_several_classes_are_macro_averaged():
    rng = np.random.default_rng(0)
    y = rng.choice(4, 600, p=[0.5, 0.3, 0.15, 0.05])
    p = softmax(rng.normal(size=(600, 4)) + 2 * np.eye(4)[y])
    found = values(task_for("classification", list("abcd")), y, p)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(y, p.argmax(axis=1), average="macro")
    assert [found["completeness"], 1 - found["contamination"], found["f1"]] == pytest.approx([recall, precision, f1])
    assert found["roc_auc"] == pytest.approx(metrics.roc_auc_score(y, p, multi_class="ovr"))
    assert found["average_precision"] == pytest.approx(metrics.average_precision_score(np.eye(4)[y], p))


def test_regression_metrics_have_their_right_names():
    found = values(task_for("regression", []), np.array([0.0, 1, 1, 3]), np.array([0.0, 1.02, 1.04, 3.4]))
    expected = {"rms": np.sqrt(0.162 / 4), "mae": 0.115, "bias": 0.015, "sigma_mad": 0.014826}
    assert found == pytest.approx(expected | {"outlier_fraction": 0.25})


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (10, 10), (92, 137), (1, 5000)])
def test_the_interval_of_a_rate_matches_scipy(hits, trials):
    expected = binomtest(hits, trials).proportion_ci(method="exact")
    assert rate_interval(hits, trials) == pytest.approx(tuple(expected), abs=1e-7)


def test_grouped_rows_get_wider_intervals():
    y, p = binary(np.random.default_rng(0), 400, 0.3)
    y, p, groups = np.repeat(y, 10), np.repeat(p, 10), np.repeat(np.arange(400), 10)
    loose, grouped = (Scorer(TWO, y, groups=each).with_intervals(PositiveScore(p)) for each in (None, groups))
    for name in ("completeness", "average_precision"):
        assert grouped[f"{name}_hi"] - grouped[f"{name}_lo"] > 2 * (loose[f"{name}_hi"] - loose[f"{name}_lo"])


def test_the_paired_comparison_tells_worse_from_equal():
    rng = np.random.default_rng(0)
    y, p = binary(rng, 4000)
    scorer, logit = Scorer(TWO, y), np.log(p / (1 - p))
    noisy = {name: sigmoid(logit + size * rng.normal(size=4000)) for name, size in (("a", 0.3), ("b", 0.3), ("c", 2))}
    rows, metric = [Candidate(name, name, {}, 1) for name in noisy], TWO.metric("roc_auc")
    mark_ties(rows, {name: scorer.replicates(PositiveScore(each))["roc_auc"] for name, each in noisy.items()}, metric)
    assert [row.tied_with_champion for row in rows] == [True, True, False]


@pytest.mark.parametrize("distort", [lambda p: shift_prior(p, 19), lambda p: p**3, lambda p: 0.4 + p / 5])
def test_calibration_recovers_the_probability_and_keeps_the_order(distort):
    y, p = binary(np.random.default_rng(0), 40_000)
    calibrated = fit_curve(y == 1, distort(p), ones(y))(distort(p))
    assert np.abs(calibrated - p)[p > 0.05].mean() < 0.04
    assert calibrated.mean() == pytest.approx(y.mean(), rel=0.02)
    assert (np.diff(calibrated[np.argsort(p)]) >= 0).all()


def test_the_blend_prefers_the_informative_member():
    rng = np.random.default_rng(0)
    y, p = binary(rng, 5000)
    blend, used = fit_blend(TWO, y, [PositiveScore(rng.random(5000)), PositiveScore(p)], ones(y))
    assert used[-1] == 1 and blend.weights[-1] > 0.9


def test_a_rows_own_label_never_enters_its_blended_score():
    rng = np.random.default_rng(0)
    y, p = binary(rng, 2000, 0.3)
    scores, fold = [PositiveScore(p), PositiveScore(rng.random(2000))], np.arange(2000) % 5
    before, after = (
        cross_blend(TWO, labels, scores, ones(y), fold).values for labels in (y, np.where(fold == 0, 1 - y, y))
    )
    np.testing.assert_array_equal(before[fold == 0], after[fold == 0])
    assert not np.allclose(before[fold == 1], after[fold == 1])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("goal", [{}, {"max_contamination": 0.2}, {"min_completeness": 0.9}])
def test_the_threshold_is_the_best_of_all_cuts(goal, seed):
    y, p = binary(np.random.default_rng(seed), 1500, 0.1)
    point = Cuts.of(y == 1, p, ones(y)).choose(goal)
    found, dirty = completeness_contamination(p >= np.append(p, point["threshold"])[:, None], y)
    assert found[-1] == pytest.approx(point["expected_completeness"])
    assert dirty[-1] == pytest.approx(point["expected_contamination"], abs=0.02)
    # A cut is judged as if it let one more contaminant through.
    hits, selected = found * y.sum(), (p >= np.append(p, point["threshold"])[:, None]).sum(axis=1)
    careful = (selected - hits + 1) / (selected + 1)
    if "max_contamination" in goal:
        assert careful[-1] <= 0.2 and found[-1] == pytest.approx(found[careful <= 0.2].max(), abs=0.01)
    elif goal:
        assert found[-1] >= 0.9 and dirty[-1] == dirty[found >= 0.9].min()
    else:
        best = np.max(2 * hits / (selected + y.sum()))
        assert metrics.f1_score(y, p >= point["threshold"]) == pytest.approx(best, abs=0.002)


def test_a_point_that_cannot_be_reached_says_so():
    y, p = binary(np.random.default_rng(0), 3000, gap=0.5)
    point = Cuts.of(y == 1, p, ones(y)).choose({"max_contamination": 0.01})
    assert not point["reached"] and 0.01 < point["expected_contamination"] < 0.9


def test_positive_fraction_corrects_for_a_rarer_class():
    rng = np.random.default_rng(0)
    y, p = binary(rng, 200_000, share=0.3)
    cuts = Cuts.of(y == 1, p, ones(y))
    rows = np.flatnonzero((y == 0) | (rng.random(len(y)) < 0.02 / 0.98 * 0.7 / 0.3))
    point, shifted = (
        cuts.choose({"max_contamination": 0.25}, 0.02),
        shift_prior(p[rows], cuts.odds_factor(0.02)),
    )
    assert shifted.mean() == pytest.approx(0.02, rel=0.05)
    assert 1 - y[rows][shifted >= point["threshold"]].mean() == pytest.approx(0.25, abs=0.025)
    assert 1 - y[rows][p[rows] >= cuts.choose({"max_contamination": 0.25})["threshold"]].mean() > 0.7


def test_coverage_flags_gaps_and_unseen_combinations():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(8000, 2)) + rng.choice([0, 40], (8000, 1))
    coverage = Coverage.fitted(X[:6000], np.arange(6000) % 5)
    assert not coverage.excludes(X[:6000]).any() and coverage.excludes(X[6000:]).mean() < 0.01
    assert coverage.excludes(np.array([[20.0, 20], [0, 40], [100, 100]])).all()

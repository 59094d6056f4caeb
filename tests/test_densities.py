"""Densities, their metrics and their intervals, against what is known exactly."""

import numpy as np
import pandas as pd
import pytest
from helpers import Study
from scipy import stats

from skysieve.stats.density import Densities, draw, packed
from skysieve.tasks.registry import task_for
from skysieve.tasks.scorer import Scorer

VALUE, REDSHIFT = task_for("regression", []), task_for("redshift", [])


def mixtures(rng, rows, components=3):
    weight, shape = rng.dirichlet(np.ones(components), rows).T, (components, rows)
    return packed(weight, rng.uniform(0, 2, shape), np.log(rng.uniform(0.02, 0.3, shape)))


def logistics(centre, width):
    return packed(np.ones((1, len(centre))), centre[None], np.log(width))


@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_density_agrees_with_itself(seed, positive):
    own, grid = Densities(mixtures(np.random.default_rng(seed), 60), positive), np.linspace(-4, 6, 5001)
    p, levels = own.pdf(grid), [0.025, 0.16, 0.5, 0.84, 0.975]
    np.testing.assert_allclose(np.trapezoid(p, grid), 1, atol=0.02 if positive else 1e-3)
    np.testing.assert_allclose(own.cdf(own.at_levels(levels)[0]), np.tile(levels, (60, 1)), atol=1e-4)
    np.testing.assert_allclose(p.cumsum(axis=1)[:, 2500] * 0.002, own.cdf(np.array([1.001]))[:, 0], atol=0.02)
    assert (own.pdf(own.mode()[:, None])[:, 0] > 0.97 * p.max(axis=1)).all()
    assert p[:, grid < 0].any() != positive


def test_the_metrics_of_a_logistic_truth_are_the_analytic_ones():
    rng, width = np.random.default_rng(0), 0.05
    y = rng.logistic(centre := rng.uniform(1, 2, 200_000), width)
    found = Scorer(VALUE, y).values(VALUE.from_estimator(logistics(centre, width)))
    expected = {"cde_loss": -1 / (6 * width), "crps": width, "coverage68": 0.68, "coverage95": 0.95}
    expected |= {"rms": width * np.pi / 3**0.5, "mae": 2 * width * np.log(2)}
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.01) and found["pit_ks"] < 0.004


def test_the_metrics_are_those_of_plain_integrals():
    rng, grid = np.random.default_rng(1), np.linspace(0, 6, 3001)
    y, prediction = draw(mixtures(rng, 2000), True, rng), REDSHIFT.from_estimator(mixtures(rng, 2000))
    found, p = Scorer(REDSHIFT, y).values(prediction), prediction.densities.pdf(grid)
    below, (height, pit) = prediction.densities.cdf(grid), prediction.at(y)
    assert found["cde_loss"] == pytest.approx(np.mean(np.trapezoid(p**2, grid) - 2 * height), abs=0.01)
    assert found["crps"] == pytest.approx(np.trapezoid((below - (grid >= y[:, None])) ** 2, grid).mean(), rel=0.005)
    assert found["pit_ks"] == pytest.approx(stats.kstest(pit, "uniform").statistic, abs=0.002)
    assert found["outlier_fraction"] == np.mean(np.abs(prediction.chosen() - y) > 0.15 * (1 + y))


def widening(rows, seed):
    """Simulated. The scatter is skewed, and grows ninefold with `b`."""
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(-1, 1, (2, rows))
    return pd.DataFrame({"a": a, "b": b, "y": 2 * a + 0.2 * 3**b * (rng.gamma(4, 0.5, rows) - 2)})


def held(scored, y, share):
    return (np.asarray(scored[f"lo{share}"]) <= y) & (y <= np.asarray(scored[f"hi{share}"]))


@pytest.mark.parametrize("models", [["knn"], ["tree", "kernel_ridge", "ensemble"]])
@pytest.mark.slow
def test_any_models_intervals_hold_and_follow_the_object(models):
    new, found = widening(5000, 99), []
    for seed in range(5):
        study = Study(widening(2500, seed), task="regression", models=models)
        scored, parts = study.model().predict(new), [new["b"] > -2, new["b"] < -0.5, new["b"] > 0.5]
        found.append([[held(scored, new["y"], share)[rows].mean() for rows in parts] for share in (68, 95)])
        width = scored["hi68"] - scored["lo68"]
        assert width[parts[2]].mean() > 2 * width[parts[1]].mean()
        assert (np.diff(scored[["lo95", "lo68", "median", "hi68", "hi95"]], axis=1) > 0).all()
    found = np.mean(found, axis=0)
    assert found[:, 0] == pytest.approx([0.68, 0.95], abs=0.02), found
    assert found[0, 1:] == pytest.approx(0.68, abs=0.07) and found[1, 1:] == pytest.approx(0.95, abs=0.035), found


@pytest.mark.slow
def test_the_intervals_of_a_small_table_hold():
    new = widening(3000, 99)
    studies = (Study(widening(100, seed), task="regression", models=["kernel_ridge"]) for seed in range(12))
    found = [[held(each.model().predict(new), new["y"], share).mean() for share in (68, 95)] for each in studies]
    assert np.mean(found, axis=0) == pytest.approx([0.68, 0.95], abs=0.04)


def test_another_quantity_is_not_reported_as_a_redshift():
    frame = widening(600, 0).eval("feh = y / 5")
    study = Study(frame, target="feh", task="regression", models=["kernel_ridge"])
    page = study.report().read_text().split("Provenance")[0]
    assert "intervals" in page and not [word for word in ("sigma MAD", "σ_MAD", "utlier", "redshift") if word in page]

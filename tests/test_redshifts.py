"""`task: redshift`, on simulated galaxies whose truth is known, and on DC2."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import ROOT, Project, Study, shared

from skysieve.core.errors import SieveError

QUICK = {"density_net": {"hidden_layer_sizes": [[24, 24]], "n_networks": 1, "n_steps": 700}}
BINS = [0, 0.5, 1, 3]


def galaxies(rows, seed, faint=0.0):
    """`a` follows the redshift, with an error that grows with `m`. Where `b` is high, it mistakes z for 2 - z."""
    rng = np.random.default_rng(seed)
    z, b, m = 2 * rng.beta(1.5, 3, rows), rng.normal(size=rows), rng.normal(22 + faint, 1, rows)
    a = rng.normal(np.where((b > 1) & (rng.random(rows) < 0.4), 2 - z, z), error := 0.04 * 1.5 ** (m - 22))
    return pd.DataFrame({"id": range(rows), "a": a, "e_a": error, "b": b, "m": m, "z": z, "w": 1 + 3.0 * (a > 0.8)})


def study_of(frame, **keys):
    own = {"target": "z", "task": "redshift", "features": ["a", "b", "m"], "errors": {"a": "e_a"}, "cv_folds": 3}
    return Study(frame, **own | {"models": QUICK, "simulated": True} | keys)


@pytest.mark.slow
def test_densities_have_two_peaks_where_the_truth_has_and_nothing_below_0():
    study, grid = study_of(galaxies(6000, 0)), np.linspace(-0.5, 3, 1401)
    rows = {"a": [0.5, 0.5, -0.05, np.nan], "e_a": [0.04] * 3 + [np.nan], "b": [-1, 1.8, 0, np.nan]}
    rows["m"] = [22, 22, 22, np.nan]
    p, scored = study.model().density(rows, grid), study.model().predict(rows)
    far = p[:, grid > 1.2].sum(axis=1) * 0.0025
    assert far[0] < 0.01 and 0.02 < far[1] < 0.3 and np.isnan(p[3]).all() and not p[:3, grid < 0].any()
    np.testing.assert_allclose(np.trapezoid(p[:3], grid), 1, atol=0.05)
    assert scored["odds"][0] > 0.95 > scored["odds"][1] and (scored[["prediction", "lo95", "mode"]][:3] >= 0).all(
        axis=None
    )
    assert scored["mode"][:2].tolist() == pytest.approx([0.5, 0.5], abs=0.03)
    page = study.report().read_text()
    assert all(words in page for words in ("σ_MAD", "beyond ±0.15", "PIT", "simulated"))


def stated_against_truth(study, frame, **keys):
    scored, account = study.score(frame, bins=BINS, **keys)
    stated, cells = account["redshifts"], pd.read_csv(study.results / "scored/v.nz.csv")
    fit, z, weight = scored["prediction"].to_numpy(), frame["z"], frame["w"] if keys else np.ones(len(frame))
    error, found = (fit - z) / (1 + z), {"n": [], "mean": []}
    middle = {"q": 0.5, "weights": weight, "method": "inverted_cdf"}
    truth = {
        "sigma_mad": 1.4826 * np.quantile(np.abs(error - np.quantile(error, **middle)), **middle),
        "outlier_fraction": np.average(np.abs(error) > 0.15, weights=weight),
    }
    for own, low, high in zip(stated["bins"], [0, *BINS[:-1]], [np.inf, *BINS[1:]], strict=True):
        inside, rows = weight * (fit >= low) * (fit < high), cells[cells["bin"] == own["bin"]]
        n = np.histogram(z, [0, *rows["z_hi"]], weights=inside, density=True)[0]
        found["n"] += [*((rows["n_lo"] <= n) & (n <= rows["n_hi"]))[n > 0.1]]
        found["mean"].append(own["mean_lo"] <= np.average(z, weights=inside) <= own["mean_hi"])
        assert own["rows"] == np.count_nonzero(inside) and own["weight"] == pytest.approx(inside.sum())
    found |= {name: stated[f"{name}_lo"] <= value <= stated[f"{name}_hi"] for name, value in truth.items()}
    found |= {f"in {share}": (scored[f"lo{share}"] <= z) & (z <= scored[f"hi{share}"]) for share in (68, 95)}
    width = stated["bins"][0]["mean_hi"] - stated["bins"][0]["mean_lo"]
    return {name: np.mean(each) for name, each in found.items()} | {"width": width}


@pytest.mark.slow
def test_what_is_said_of_a_survey_holds():
    found = {"alike": [], "weighted": [], "fainter": []}
    for seed in range(6):
        study = study_of(galaxies(3000, seed))
        found["alike"].append(stated_against_truth(study, galaxies(5000, 100 + seed)))
        found["weighted"].append(stated_against_truth(study, galaxies(5000, 200 + seed), weight="w"))
        found["fainter"].append(stated_against_truth(study, galaxies(5000, 300 + seed, faint=1)))
    found = pd.DataFrame({kind: pd.DataFrame(each).mean() for kind, each in found.items()}).T
    assert (found[["n", "mean", "sigma_mad", "outlier_fraction"]].mean() >= 0.9).all(), found.to_string()
    assert found.loc["alike", ["in 68", "in 95"]].tolist() == pytest.approx([0.68, 0.95], abs=0.02)
    assert found["width"]["alike"] < 0.03 and found["width"]["alike"] < found["width"]["fainter"] < 0.2, found


@pytest.mark.filterwarnings("ignore:There are non-finite")  # the row with no score
def test_qp_reads_the_densities():
    import qp

    study, frame = study_of(galaxies(1500, 0)), galaxies(300, 1).assign(name=lambda rows: "é" + rows["id"].astype(str))
    frame.loc[7, ["a", "b", "m", "e_a"]] = np.nan
    for tile, rows in enumerate((frame[:100], frame[100:])):
        rows.to_parquet(f"tile{tile}.parquet")
    scored = study.score("tile*.parquet", densities=True, keep=["id", "name"])[0].to_pandas()
    ensemble, on_grid = qp.read(str(study.results / "scored/v.qp.hdf5")), np.flatnonzero(scored["hi95"] < 1.5)
    assert ensemble.npdf == 300 and len(on_grid) > 200 and ensemble.ancil["id"].tolist() == frame["id"].tolist()
    np.testing.assert_array_equal(ensemble.ancil["zmode"], scored["mode"])
    for name, level in (("lo68", 0.16), ("median", 0.5), ("hi68", 0.84)):
        np.testing.assert_allclose(ensemble[on_grid].ppf(level).ravel(), scored[name][on_grid], atol=0.03)


@pytest.mark.slow
def test_a_lost_band_widens_the_densities_and_they_still_hold():
    frame, models = galaxies(3000, 9), (study_of(galaxies(2500, seed), cv_folds=2).model() for seed in range(3))
    scored = pd.concat(each.predict(frame[["b", "m", "z"]], keep=["z"], absent=["a", "e_a"]) for each in models)
    assert scored.eval("lo68 <= z <= hi68").mean() == pytest.approx(0.68, abs=0.04)
    assert (scored["hi68"] - scored["lo68"]).median() > 0.5


def test_the_outlier_cut_is_a_key():
    loose, strict = (study_of(galaxies(800, 0), outlier_cut=cut).summary["champion"]["test"] for cut in (0.3, 0.02))
    assert loose["outlier_fraction"] < 0.1 < 0.3 < strict["outlier_fraction"]


def test_mistakes_are_named():
    with pytest.raises(SieveError, match="no redshifts, such as 4500"):
        study_of(galaxies(200, 0).assign(z=lambda rows: rows["z"].mask(rows["id"] == 3, 4500)))
    study, frame = study_of(galaxies(400, 0)), galaxies(100, 1)
    for keys, rows, cause in (
        ({"bins": [1, 0.5]}, frame, "bins"),
        ({"weight": "w"}, frame.assign(w=-1.0), "none below 0"),
        ({"weight": "w"}, frame.assign(w=0.0), "0 or missing"),
        ({"weight": "weight"}, frame, "weight"),
    ):
        with pytest.raises(SieveError, match=cause):
            study.score(rows, **keys)
    with pytest.raises(SieveError, match="redshift"):
        study_of(galaxies(400, 0), task="regression", models=["knn"]).score(frame, densities=True)


@pytest.mark.slow
def test_the_dc2_example(tmp_path):
    config = yaml.safe_load((ROOT / "resources/dc2.yaml").read_text())
    project = Project(tmp_path, config | {"data_dirs": [str(shared("data/dc2_train.hdf5").parent)]})
    assert "simulated" in project.run().stdout
    test = json.loads(Path("results/dc2/summary.json").read_text())["champion"]["test"]
    assert test["cde_loss"] < -9.2 and test["sigma_mad"] < 0.018 and abs(test["coverage68"] - 0.68) < 0.015
    (run,) = (each for each in project.runs(study="dc2") if each.data.tags["stage"] == "evaluate")
    assert test["cde_loss"] in run.data.metrics.values()
    assert all(Path(f"results/dc2/figures/{name}.png").exists() for name in ("pit", "trends", "densities", "nz"))

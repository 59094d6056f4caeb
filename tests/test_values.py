"""Placeholders are gaps, and real values are not. All of these tables are simulated."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import Study, two_classes

from skysieve.config.models import MODELS

RNG = np.random.default_rng(0)
ROWS = 2000


def among(ordinary, special):
    values = np.array(ordinary, float)
    values[: np.size(special)] = special
    return values


def magnitudes():
    return RNG.normal(19, 1, ROWS).round(3)


REAL = {
    "nearby stars": ("parallax", among(RNG.exponential(0.8, ROWS), RNG.uniform(56, 135, 20))),
    "one very nearby star": ("plx", among(RNG.exponential(0.8, ROWS), 100.4)),
    "fast stars": ("rv", among(RNG.normal(0, 2, ROWS), RNG.normal(-99, 9, 15))),
    "luminosities among zeros": ("L", among(np.zeros(ROWS), 10 ** RNG.normal(30, 0.5, 400))),
    "two luminosities": ("L", among(np.zeros(ROWS), [1.37e30, 4.1e31])),
    "counts": ("n", RNG.integers(0, 200, ROWS)),
    "bright stars": ("V", among(RNG.uniform(0.5, 9, ROWS).round(2), [0, -1])),
    "a radius": ("r", among(RNG.uniform(5, 70, ROWS), [0, 98.8])),
    "a limit": ("confidence", np.minimum(RNG.uniform(60, 110, ROWS), 99.9)),
}


@pytest.mark.parametrize("case", REAL)
def test_real_values_are_kept(case):
    name, values = REAL[case]
    table = two_classes(ROWS).assign(**{name: values})
    study = Study(table, features=["a", name])
    assert study.summary["rows"]["used"] == ROWS and not study.summary["gaps"]
    assert study.score(table)[1]["not_scored"] == {}


def test_a_far_value_in_a_survey_is_scored_and_flagged():
    scored, _ = Study(two_classes(300)).score(pd.DataFrame({"a": 1.0, "b": [8, 50, 99, 100, 141, -9999]}))
    assert scored["outside_training"].to_pylist() == [True] * 5 + [False] and scored["missing"][5].as_py() == "b"


GAPS = {
    "99 less the extinction": ("g", magnitudes(), 99 - RNG.uniform(0.02, 3, 60)),
    "the same, under any name": ("band7", magnitudes(), 99 - RNG.uniform(0.02, 0.3, 60)),
    "-9999 less the extinction": ("dered_u", magnitudes(), -9999 - RNG.uniform(0.02, 0.3, 60)),
    "codes for a magnitude": ("Jmag", magnitudes(), [0, -1, -9.999] * 20),
    "a colour made from 99": ("g_r", RNG.normal(0.5, 0.3, ROWS), 99 - magnitudes()[:60]),
    "a spike among velocities": ("v", RNG.normal(0, 150, ROWS), [-99] * 60),
    "a metallicity": ("feh", RNG.normal(-1, 0.5, ROWS), [-9.999] * 60),
    "a huge one": ("flux", RNG.lognormal(size=ROWS), [1e30] * 60),
}


@pytest.mark.parametrize("case", GAPS)
def test_placeholders_are_gaps_and_are_listed(case):
    name, ordinary, special = GAPS[case]
    table = two_classes(ROWS).assign(**{name: among(ordinary, special)})
    study = Study(table, features=["a", name])
    is_limit = 50 < np.mean(special) < 100
    assert study.score(table)[1]["missing"] == ({} if is_limit else {name: 60})
    assert [each["rows"] for each in study.summary["undetected"].values()] == [60] * int(is_limit)
    assert sum(study.summary["gaps"][name].values()) == 60


@pytest.mark.parametrize("bands", [("g", "r"), ("F606W", "F814W"), ("m1", "m2")])
def test_two_placeholders_make_no_colour(bands):
    blue, red = bands
    study = Study(two_classes(ROWS).assign(**{blue: magnitudes(), red: magnitudes()}), features=[f"{blue}-{red}"])
    scored, _ = study.score(pd.DataFrame({blue: [0, -1, -9.999, 98.9, 19], red: [0, -1, -9.999, 98.93, 19]}))
    assert scored["reason"].to_pylist() == [f"missing {blue}"] * 3 + ["not detected", None]


def test_the_report_lists_each_columns_gaps():
    table = two_classes(300).astype(object)
    table.loc[:5, "a"], table.loc[9, "y"] = [-9999, -9999, -9999, "", "null", "faint"], "N/A"
    table.to_csv("t.csv", index=False)
    study = Study("t.csv", missing=["faint"])
    assert study.summary["gaps"] == {"y": {"N/A": 1}, "a": {"-9999": 3, "empty": 1, "null": 1, "faint": 1}}
    assert re.search(r"<td>a</td><td[^>]*>-9999</td><td>3</td>", study.report().read_text())


QUICK = {"n_estimators": 10}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("size", [1e42, 1e-15])
@pytest.mark.parametrize("name", [name for name, model in MODELS.items() if model.classifier and name != "baseline"])
@pytest.mark.slow
def test_every_model_takes_cgs_units(name, size):
    table = two_classes(300, gap=4).assign(a=lambda frame: size * (9 + frame["a"]))
    grid = QUICK if "n_estimators" in MODELS[name].names or name == "random_forest" else {}
    study = Study(table, models={name: grid}, cv_folds=2)
    scored, account = study.score(table)
    assert account["not_scored"] == {} and np.mean(scored["selected"].to_numpy() == table["y"]) > 0.9


@pytest.mark.parametrize("size", [1e42, 1e-15])
def test_a_target_in_cgs_units(size):
    table = two_classes(400).assign(y=lambda frame: size * (9 + frame["a"]), a=lambda frame: size * frame["a"])
    study = Study(
        table, task="regression", models={"tree": {"max_depth": 6}, "lightgbm": {}, "ensemble": {}}, cv_folds=2
    )
    assert (study.board["rms"] < 0.5 * size).all()
    assert np.median(study.score(table)[0]["prediction"] / table["y"]) == pytest.approx(1, abs=0.02)
    assert study.report().exists()
    assert study.score(table.assign(a=table["a"] + size))[1]["differing_features"] == ["a"]


@pytest.mark.parametrize(
    ("ordinary", "special", "dropped"),
    [
        (RNG.normal(0.5, 0.05, ROWS), [-1] * 200, 200),
        (RNG.uniform(0, 6, ROWS), [-1] * 1800, 1800),
        (RNG.uniform(0, 6, ROWS), [-1], 1),
        (RNG.normal(0.5, 0.05, ROWS), [0] * 100 + [-2] * 30 + [9.99] * 20, 150),
        (RNG.normal(-1, 0.4, ROWS), [-9] * 50, 50),
        (RNG.uniform(0.002, 0.3, ROWS), [0] * 300, 0),  # stars among galaxies
        (np.maximum(RNG.normal(0.3, 0.3, ROWS), 0), [], 0),
        (np.maximum(RNG.exponential(0.01, ROWS) ** 2 * 300, 0.001).round(3), [0] * 400, 0),
        (RNG.integers(-1, 40, ROWS), [], 0),
        (RNG.normal(0.2, 0.02, ROWS), [0.8312] * 40, 0),  # a cluster's members
    ],
)
def test_a_spike_outside_a_targets_values_is_unlabelled(ordinary, special, dropped):
    table = two_classes(ROWS).assign(y=among(ordinary, special))
    summary = Study(table, task="regression", models=["baseline"], cv_folds=0).summary
    assert summary["rows"]["dropped"].get("missing y", 0) == dropped == sum(summary["gaps"].get("y", {}).values())


def labelled(*labels):
    two_classes(400).assign(y=np.resize(labels, 400)).to_csv("t.csv", index=False)
    return "t.csv"


def test_a_class_may_be_called_na():
    for config, name in (({"relabel": {"NA": "nova"}}, "nova"), ({}, "NA"), ({"positive": "NA"}, "NA")):
        summary = Study(labelled("NA", "EW", "RRAB", ""), **config).summary
        assert summary["classes"] == {"EW": 100, "RRAB": 100, name: 100} and summary["gaps"] == {"y": {"empty": 100}}
    assert Study("t.csv", where="y != 'NA'").summary["rows"]["used"] == 200


def test_na_is_also_how_r_writes_a_gap():
    assert Study(labelled("NA", "0", "1", "")).summary["classes"] == {"0": 100, "1": 100}
    summary = Study(labelled("NA", "EW", "RRAB", "EW")).summary
    assert "NA" not in summary["classes"] and any("relabel: {NA: NA}" in each for each in summary["warnings"])
    assert Study("t.csv", relabel={"NA": "NA"}).summary["classes"]["NA"] == 100


def test_a_list_of_missing_values_leaves_the_classes_alone():
    summary = Study(labelled(0, 1, 2, 2), missing=[0]).summary
    assert summary["classes"] == {"0": 100, "1": 100, "2": 200} and "relabel: {0: null}" in summary["warnings"][0]
    assert Study("t.csv", missing={"y": [0]}).summary["classes"] == {"1": 100, "2": 200}

"""Rows with gaps are used and scored. All tables are simulated, unless they are read from ../shared."""

import numpy as np
import pandas as pd
import pytest
from helpers import Study, dataset, shared, survey, two_classes
from scipy.stats import norm

from skysieve.config.models import MODELS
from skysieve.core.errors import SieveError
from skysieve.core.patterns import patterns_of
from skysieve.models.filling import fit_filling
from skysieve.tasks.survey_wording import scored_lines

TREES = {"lightgbm": {"n_estimators": 40, "num_leaves": 8}}


def blanked(frame, seed=0, **shares):
    rng = np.random.default_rng([seed, 1])
    return frame.assign(**{name: frame[name].mask(rng.random(len(frame)) < share) for name, share in shares.items()})


def two_clues(rows, seed=0):
    """The class moves both `a` and `b` by 1.5, so the true probability is known with either or both."""
    frame = two_classes(rows, 0.3, 1.5, seed)
    return frame.assign(b=frame["b"] + 1.5 * frame["y"])


def true_probability(*clues):
    ratio = np.prod([norm.pdf(each, 1.5) / norm.pdf(each) for each in clues], axis=0)
    return 0.3 * ratio / (0.3 * ratio + 0.7)


def drop_outs(rows, seed=0):
    """The class is 2.5 magnitudes fainter in u, which is detected to 22. A third of all rows were not observed in u."""
    rng = np.random.default_rng(seed)
    y, g = (rng.random(rows) < 0.3).astype(int), rng.normal(19.5, 0.5, rows)
    u = g + rng.normal(0.5, 0.4, rows) + 2.5 * y
    return blanked(pd.DataFrame({"u": np.where(u > 22, 99, u), "g": g, "y": y}).round(4), seed + 1, u=1 / 3)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "k"), [(name, k) for name in MODELS for k in (0, 2) if MODELS[name].estimator(k > 0)])
@pytest.mark.slow
def test_every_model_takes_gaps_and_categories_and_learns_from_them(name, k):
    frame = two_classes(500, 0.5, 0).assign(kind=lambda each: np.array(["x", "y", None])[each["id"] % 3])
    frame = blanked(frame, b=0.2).assign(a=lambda each: each["a"].mask((each["y"] == 1) & (each["id"] % 10 > 0)))
    frame["b"] = frame["b"].mask(frame[["a", "b", "kind"]].isna().all(axis=1), 0.1)
    quick = {key: 20 for key in ("n_estimators", "n_neighbors") if key in MODELS[name].grid}
    task = "classification" if k else "regression"
    study = Study(frame, features=["a", "b", "kind"], models={name: quick}, cv_folds=2, task=task, placeholders=False)
    assert study.summary["rows"]["used"] == 500 and set(study.board["status"]) == {"ok"}
    scored = study.model().predict(frame)
    assert scored["reason"].isna().all() and scored["missing"].notna().equals(frame.isna().any(axis=1))
    if name != "baseline":  # the only clue is that `a` is missing
        assert np.corrcoef(scored["probability" if k else "prediction"], frame["y"])[0, 1] > 0.6


def test_a_row_needs_one_feature_and_says_what_it_lacks():
    frame = blanked(two_clues(600), a=0.3, b=0.3)
    study, empty = Study(frame), frame[["a", "b"]].isna().all(axis=1)
    assert study.summary["rows"]["dropped"] == {"no feature": empty.sum()}
    scored, account = study.score(pd.DataFrame({"a": [1, None, 1, -9999], "b": [1, 1, None, None]}))
    assert scored["missing"].to_pylist() == [None, "a", "b", "a, b"]
    assert scored["reason"].to_pylist() == [None, None, None, "missing a"] and scored["probability"].null_count == 1
    assert (account["incomplete"], account["missing"]) == (3, {"a": 2, "b": 2})


def test_measured_gives_the_complete_rows():
    frame = drop_outs(600).assign(kind=["x", "--", None] * 200)
    frame.to_csv("t.csv", index=False)
    common, complete = {"data": "t.csv", "target": "y", "features": ["g"]}, frame["u"] < 90
    for where, rows in {
        "measured(u)": complete,
        "measured(u, g) and measured(u-g)": complete,
        "not measured(u)": ~complete,
        "measured(kind)": frame["kind"] == "x",
    }.items():
        assert dataset(**common, where=where).facts.rows["used"] == rows.sum(), where


@pytest.mark.parametrize("models", [["logistic"], TREES], ids=["filled", "native"])
def test_not_detected_is_not_the_same_as_not_observed(models):
    study = Study(frame := drop_outs(2000), features=["u-g", "g"], models=models)
    rows = pd.DataFrame({"u": [99, 98.7, np.nan, -9999, 20], "g": 19.5})
    scored, model = study.model().predict(rows), study.model()
    assert (scored["probability"][:2] > 0.95).all() and scored["probability"][4] < 0.05
    assert scored["probability"][2:4].between(0.15, 0.45).all()
    assert scored["missing"].notna().tolist() == [False, False, True, True, False]
    assert model.feature_names == ["u-g", "g", "undetected u"]
    assert model.features(rows)[0] == pytest.approx([22 - 19.5, 19.5, 1], abs=0.1)
    assert study.summary["undetected"]["u"]["rows"] == (frame["u"] == 99).sum()


def test_limits_keep_their_side_in_colours_and_fluxes():
    frame = survey(800)[["u", "g", "r", "class"]].assign(flux=np.random.default_rng(0).lognormal(3, 1, 800))
    frame.loc[:40, "u"], frame.loc[30:60, "g"], frame.loc[:50, "flux"] = 99, 99, -1
    frame["bp_rp"] = frame["g"] - frame["r"]
    model = Study(frame, target="class", features=["u-g", "g-r", "flux", "bp_rp"], undetected={"flux": [-1]}).model()
    X, usual = model.features(frame), np.nanmedian(model.features(frame[100:]), axis=0)
    assert np.median(X[:30, 0]) > usual[0] + 1 and np.median(X[41:61, 0]) < usual[0] - 1
    assert np.isnan(X[30:41, 0]).all()  # two limits say nothing of the colour
    assert 0 < X[0, 2] < 3 and usual[3] < X[50, 3] < 10


def test_a_first_non_detection_is_scored_and_marked():
    scored = (
        Study(drop_outs(900).query("u < 90"), features=["u-g", "g"]).model().predict({"u": [99, 20], "g": [20, 19.5]})
    )
    assert scored["outside_training"].tolist() == [True, False] and scored["probability"][0] > 0.5


def test_99_is_an_ordinary_gap_if_the_config_says_so():
    model = Study(drop_outs(600), features=["u-g", "g"], missing=[99]).model()
    assert model.predict({"u": [99], "g": [19.5]})["missing"][0] == "u"


def test_a_negative_flux_is_a_measurement():
    frame = two_classes(600).rename(columns={"a": "flux_g", "b": "flux_r"})
    study = Study(frame, features=["flux_g", "asinh(flux_r)", "log10(flux_g)"])
    assert study.summary["rows"]["used"] == 600 and not study.summary["gaps"]
    rows = {"flux_g": [-1.0], "flux_r": [-2.0]}
    assert study.model().features(rows)[0, :2].tolist() == [-1, np.arcsinh(-2)]
    assert study.model().predict(rows)["missing"][0] == "log10(flux_g)"


@pytest.mark.parametrize("models", [["lda"], TREES], ids=["filled", "native"])
@pytest.mark.slow
def test_a_lost_band_gives_the_true_probability(models):
    errors, later = [], two_clues(2000, 99)
    for seed in range(6):
        scored = Study(two_clues(3000, seed), models=models, cv_folds=2).model().predict(later.assign(b=np.nan))
        assert (scored["missing"] == "b").all()
        errors.append(scored["probability"] - true_probability(later["a"]))
    assert abs(np.mean(errors)) < 0.01 and np.abs(errors).mean() < 0.035


def test_an_absent_band_says_nothing_even_where_its_gaps_did():
    frame, later = two_clues(4000), two_clues(2000, 1)
    frame["b"] = frame["b"].mask((frame["y"] == 1) & (frame["id"] % 2 == 0))
    study = Study(frame, models=TREES, cv_folds=2)
    scored, account = study.score(later.assign(b=np.nan))
    assert account["estimated_fraction"] > 0.9 and "belongs under `absent`" in scored_lines(account)[-1]
    with pytest.raises(SieveError, match="no column 'b'.*`absent`"):
        study.score(later.drop(columns="b"))
    scored, account = study.score(later.drop(columns="b"), absent=["B"])
    assert np.abs(scored["probability"].to_numpy() - true_probability(later["a"])).mean() < 0.04
    assert set(scored["missing"].to_pylist()) == {"b"} and "Note" not in str(scored_lines(account))
    same = study.model().predict_proba(later.assign(b=np.nan), absent=["b"])[:, 1]
    assert same == pytest.approx(scored["probability"].to_numpy())
    with pytest.raises(SieveError, match="none of the columns"):
        study.score(later[["id"]], absent=["a", "b"])


def test_a_few_gaps_that_mark_a_class_stay_with_the_champion():
    frame = two_clues(2000)
    frame.loc[frame.index[frame["y"] == 1][:60], ["a", "b"]] = 0, np.nan
    frame["a"] += np.random.default_rng(0).normal(0, 0.5, 2000)
    assert Study(frame, models=TREES).model().predict({"a": [0], "b": [np.nan]})["probability"][0] > 0.7


@pytest.mark.slow
def test_real_redshifts_without_u_are_within_a_tenth_of_a_study_without_it():
    train, test = (
        pd.DataFrame(np.loadtxt(shared(f"data/SDSS_MGS.{part}"))[:, :6], columns=["y", *"ugriz"])
        for part in ("train", "test")
    )
    rows, rms = test[::5].assign(u=np.nan), []
    for bands in ("ugriz", "griz"):
        model = Study(train, features=list(bands), task="regression", models=None, cv_folds=3).model()
        rms.append(np.sqrt(np.mean((model.predict(rows)["prediction"] - rows["y"]) ** 2)))
    assert rms[0] < 1.1 * rms[1]


def test_a_score_does_not_depend_on_the_size_of_its_batch():
    models = TREES | {"extra_trees": {"n_estimators": 10, "scale": "augment"}, "lda": {}, "ensemble": {}}
    model = Study(blanked(two_clues(1500), a=0.2), models=models, cv_folds=2).model()
    rows = blanked(two_clues(30_000, 1), a=0.3, b=0.4)
    np.testing.assert_allclose(model.predict_proba(rows)[:9999], model.predict_proba(rows[:9999]), atol=1e-9)


def test_the_test_figures_are_those_of_the_saved_model():
    test = blanked(two_clues(600, 1), b=0.3)
    test.to_parquet("test.parquet")
    study = Study(two_clues(1500), test_data="test.parquet", models=TREES)
    selected = study.model().predict(test)["selected"]
    assert study.summary["champion"]["test"]["completeness"] == pytest.approx(selected[test["y"] == 1].mean())


@pytest.mark.slow
def test_the_rates_of_each_pattern_hold_the_truth():
    later, held = blanked(two_clues(40_000, 99), a=0.3), []
    for seed in range(25):
        study = Study(blanked(two_clues(1200, seed), seed, a=0.3), cv_folds=2)
        selected, patterns = study.model().predict(later)["selected"], study.summary["champion"]["by_gaps"]
        assert [each["lacks"] for each in patterns] == [[], ["a"]]
        for each in patterns:
            own = later["a"].isna() == bool(each["lacks"])
            truths = selected[own & (later["y"] == 1)].mean(), 1 - later["y"][own & selected].mean()
            held += [
                one["lo"] <= truth <= one["hi"] for one, truth in zip(each["figures"].values(), truths, strict=True)
            ]
    assert np.mean(held) >= 0.92


def test_rows_with_gaps_are_not_outside_the_training_rows_for_that():
    frame, later = (blanked(survey(3000, seed), seed, u=0.3, z=0.2) for seed in (0, 1))
    model = Study(frame, target="class", features=list("ugriz")).model()
    assert model.predict(later)["outside_training"].mean() < 0.02
    assert model.predict(later.assign(g=later["g"] + 5))["outside_training"].mean() > 0.95


@pytest.mark.parametrize("seed", range(5))
def test_filling_is_the_conditional_mean(seed):
    rng = np.random.default_rng(seed)
    root = rng.normal(size=(6, 6))
    covariance, whole = root @ root.T + np.eye(6), rng.multivariate_normal(np.zeros(6), root @ root.T + np.eye(6), 3000)
    gaps = rng.random(whole.shape) < 0.25
    gaps[:, 0] = whole[:, 1] > 1  # not at random
    gaps[:, 1] = False
    X = np.where(gaps, np.nan, whole)
    filled = fit_filling(X)(X)
    assert (filled[~gaps] == whole[~gaps]).all()
    best = whole.copy()
    for row, lost in zip(best, gaps, strict=True):
        row[lost] = covariance[np.ix_(lost, ~lost)] @ np.linalg.solve(covariance[np.ix_(~lost, ~lost)], row[~lost])
    assert np.std((filled - whole)[gaps]) < 1.1 * np.std((best - whole)[gaps])


@pytest.mark.parametrize("width", [1, 8, 64, 65, 200])
def test_patterns_give_their_rows_back(width):
    flags = np.random.default_rng(width).random((20, width)) < 0.3
    patterns, which = patterns_of(flags := np.asfortranarray(flags[np.arange(100) % 20]))
    assert (patterns[which] == flags).all() and len(patterns) == len(np.unique(flags, axis=0))


def test_a_feature_that_no_row_has_is_named():
    with pytest.raises(SieveError, match="'b' is missing in every labelled row"):
        Study(two_classes(100).assign(b=np.nan))

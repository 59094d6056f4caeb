"""The tables of objects: labelled rows, candidates and their reasons, and the follow-up list."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import Study, shared, two_classes

from skysieve.champion.stored import data_of, read_champion
from skysieve.core.errors import SieveError
from skysieve.stats.resampling import rate_interval
from skysieve.stats.stratified import measured_rates
from skysieve.surveys.leaders import Leaders

GOAL = {"max_contamination": 0.1}
LIST = Path("results/study/scored/v.follow_up.csv")


def test_every_labelled_row_has_its_honest_prediction():
    frame = two_classes(900).assign(
        y=lambda each: np.array(["star", "qso"])[each["y"]], id=lambda each: each["id"] + 2**62
    )
    frame.loc[:9, "y"] = None
    frame.to_csv("t.csv", index=False)
    study = Study("t.csv", keep=["id"], models={"knn": {"n_neighbors": 1}})
    table = pd.read_parquet(study.results / "labelled.parquet")
    assert list(table) == ["id", "y", "row", "split", "fold", "probability", "selected", "suspect"]
    assert table["row"].tolist() == list(range(10, 900)) and table[["id", "y"]].to_dict("list") == frame[["id", "y"]][
        10:
    ].to_dict("list")
    assert table["fold"].isna().equals(table["split"] == "test") and set(table["fold"].dropna()) == set(range(5))
    right = (table["selected"] == (table["y"] == "qso")).groupby(table["split"]).mean()
    assert right["train"] < 0.9 and right["test"] == pytest.approx(study.summary["champion"]["test"]["accuracy"])


def test_wrong_values_are_suspect():
    frame = two_classes(2000).assign(y=lambda each: each["a"] + 0.1 * each["b"] + 2 * (each["id"] % 50 == 0))
    study = Study(frame, features=["a"], task="regression", models=["kernel_ridge"])
    suspect = pd.read_parquet(study.results / "labelled.parquet")["suspect"]
    assert suspect[::50].all() and suspect.sum() == study.summary["suspect"] < 45


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_flipped_labels_of_real_variables_are_found(seed):
    names = ["ra", "dec", "ug", "gi", "iK", "JK", "logP", "Ampl", "skew", "kurt", "magMed", "nObs", "y", "id"]
    frame = pd.read_csv(shared("catalogues/LINEARattributesFinalApr2013.dat.gz"), sep=r"\s+", comment="#", names=names)
    rng, (kinds, codes) = np.random.default_rng(seed), np.unique(frame["y"], return_inverse=True)
    flipped = rng.random(len(frame)) < 0.05
    frame["y"] = kinds[(codes + flipped * rng.integers(1, 5, len(frame))) % 5]
    study = Study(frame, features=names[2:11], models=None)
    suspect = pd.read_parquet(study.results / "labelled.parquet")["suspect"]
    assert suspect[flipped].mean() >= 0.9 and flipped[suspect].mean() >= 0.8


def test_survey_rows_that_were_training_rows_are_marked():
    study = Study(labelled := two_classes(1000))
    trained = pd.read_parquet(study.results / "labelled.parquet")["split"] == "train"
    scored, account = study.score(pd.concat([labelled, two_classes(1000, seed=1)]))
    assert scored["in_training"].to_pylist() == trained.tolist() + [False] * 1000 and account["in_training"] == 750
    assert account["differs"] is None and "in_training" not in study.score(two_classes(500, seed=1))[0].column_names
    coarse = Study(labelled.round(1))
    assert "in_training" not in coarse.score(two_classes(1000, seed=1).round(1))[0].column_names


def test_the_candidates_are_ranked_with_their_purity_and_reasons():
    errors = []
    for seed in range(8):
        study = Study(two_classes(5000, 0.3, 2, seed), operating_point={"max_contamination": 0.3}, cv_folds=2)
        frame = two_classes(8000, 0.15, 2, 100 + seed).assign(rank="=1+1")
        scored, account = study.score(frame, keep=["id", "rank"])
        listed = pd.read_csv(study.results / "scored/v.candidates.csv")
        assert listed["rank"].tolist() == list(range(1, account["selected"] + 1)) and listed["row"].equals(listed["id"])
        assert (
            listed["probability"].is_monotonic_decreasing
            and scored["selected"].take(listed["row"].values).to_numpy().all()
        )
        errors.append((listed["purity"] - frame["y"][listed["id"]].to_numpy().cumsum() / listed["rank"])[200:])
    assert abs(np.concatenate(errors).mean()) < 0.015 and np.abs(np.concatenate(errors)).mean() < 0.03
    share = study.model().explain(frame.iloc[listed["row"][:1]])["a"].item()
    assert (
        listed["why"][0].startswith(f"a ({share:+.1f})")
        and listed["why"].notna().all()
        and listed["input_rank"][0] == "'=1+1"
    )


@pytest.mark.parametrize("seed", range(4))
def test_leaders_are_the_best_of_a_stream(seed):
    keys, leaders = np.random.default_rng(seed).integers(50, size=1000), Leaders(30)
    for rows in np.array_split(np.arange(1000), 17):
        leaders.add(rows, keys[rows])
    assert leaders.rows().tolist() == np.argsort(-keys, kind="stable")[:30].tolist()


def test_explanations_are_shapley_values():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3000, 4)), columns=list("abcd")).assign(
        y=lambda f: f["a"] * f["b"] + 2 * f["c"]
    )
    study = Study(frame, features=list("abcd"), task="regression", models=["kernel_ridge"], cv_folds=2)
    model, rows = study.model(), frame[list("abcd")][:20]
    typical, exact = read_champion(data_of(study.folder.model)).typical, np.zeros((20, 4))

    def mean_with(known):
        mixed = np.where(np.isin(range(4), known), rows.to_numpy()[:, None], typical).reshape(-1, 4)
        return (
            model.predict(pd.DataFrame(mixed, columns=list("abcd")))["prediction"]
            .to_numpy()
            .reshape(20, -1)
            .mean(axis=1)
        )

    for order in permutations(range(4)):
        exact[:, order] += np.diff([mean_with(order[:count]) for count in range(5)], axis=0).T / 24
    shares = model.explain(rows)
    np.testing.assert_allclose(shares, exact, atol=0.03)
    np.testing.assert_allclose(shares.sum(axis=1), mean_with(range(4)) - mean_with([]), atol=1e-9)
    assert shares["d"].abs().max() < 0.1 and np.allclose(shares[3:4], model.explain(rows[3:4]))


def test_explain_takes_gaps_and_a_class():
    model = Study(two_classes(1000)).model()
    rows = pd.DataFrame({"a": [3, 3, np.nan], "b": [0, np.nan, np.nan]}, index=list("xyz"))
    shares = model.explain(rows)
    assert (shares["a"][:2] > 3).all() and shares["b"]["y"] == 0 and shares.loc["z"].isna().all()
    np.testing.assert_allclose(model.explain(rows, label="0"), -shares, atol=1e-6)
    with pytest.raises(SieveError, match="no class 'qso'"):
        model.explain(rows, label="qso")


def filled(frame, name="checked.csv", **options):
    listed = pd.read_csv(LIST)
    listed.assign(y=frame["y"].to_numpy()[listed["row"]]).to_csv(name, index=False, **options)
    return name


def assert_measured(scored, account, frame):
    selected, found = scored["selected"].to_numpy(), account["verified"]
    truth = {"contamination": 1 - frame["y"][selected].mean(), "completeness": selected[frame["y"] == 1].mean()}
    for name, value in (truth | {"fraction": frame["y"].mean()}).items():
        assert found[f"{name}_lo"] <= value <= found[f"{name}_hi"] and abs(found[name] - value) < 0.1


def impostors(rows, seed):
    """Half of the objects that look like positives are not, and nothing in the features shows it."""
    frame = two_classes(rows, 0.3, 2.5, seed)
    return frame.assign(y=frame["y"] * (frame["id"] % 2))


def test_a_checked_list_measures_what_no_estimate_can_and_outlasts_a_refit():
    study, frame = Study(two_classes(2000, 0.3, 2.5), operating_point=GOAL), impostors(10_000, 1)
    frame.to_parquet("v.parquet")
    study.score("v.parquet", follow_up=400, keep=["id"])
    listed, written = pd.read_csv(LIST), LIST.read_text()
    assert listed["row"].nunique() == 400 and listed["y"].isna().all() and listed["id"].equals(listed["row"])
    assert listed["stratum"][:60].nunique() == 6 and "probability" not in listed
    scored, account = study.score("v.parquet", follow_up=400, verified=filled(frame, sep=";"))
    assert_measured(scored, account, frame)
    assert account["verified"]["contamination_lo"] > 0.4 > account["operating_point"]["contamination_hi"]

    other = Study(two_classes(300, 0.3, 2.5, 5), operating_point={"min_completeness": 0.99}, models=["qda"])
    assert_measured(*other.score("v.parquet", follow_up=400, verified="checked.csv"), frame)
    assert LIST.read_text() == written
    account = other.score(frame[1:], verified="checked.csv")[1]
    assert account["verified"] is None and "not valid any more" in account["warnings"][0]


def test_a_list_that_is_filled_in_place_is_never_overwritten():
    study, frame = Study(two_classes(500)), two_classes(2000, seed=1)
    frame.to_parquet("v.parquet")
    study.score("v.parquet", follow_up=50)
    pd.read_csv(LIST).assign(y=["yes", "No", "?", "galaxy", None] * 10).to_csv(LIST, index=False)
    written, account = LIST.read_text(), study.score("v.parquet", follow_up=80, verified=str(LIST))[1]
    assert LIST.read_text() == written and account["verified"]["checked"] == 30
    assert all(each in str(account["warnings"]) for each in ("20 objects", "labels as galaxy", "is kept"))
    frame.to_csv("any.csv")
    with pytest.raises(SieveError, match="no column 'row'.*fair sample"):
        study.score("v.parquet", verified="any.csv")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_intervals_from_a_stratified_sample_hold_whatever_the_strata_hold(seed):
    rng = np.random.default_rng(seed)
    sizes, selected = rng.choice([60, 500, 20_000], 6), np.repeat([0, 1], 3)
    members = np.round(sizes * rng.choice([0.002, 0.03, 0.5, 0.97, 1], 6)).astype(int)
    found, possible = members @ selected, np.repeat(np.eye(2, dtype=bool)[selected], 2, axis=1)
    truth = {
        "contamination": 1 - found / (sizes @ selected),
        "completeness": found / members.sum(),
        "fraction": members.sum() / sizes.sum(),
    }
    held = []
    for _ in range(150):
        seen, counts = rng.hypergeometric(members, sizes - members, 33), np.zeros((6, 4))
        counts[range(6), 2 * selected + 1], counts[range(6), 2 * selected] = seen, 33 - seen
        rates = measured_rates(counts, sizes, possible)
        held.append(
            [rates[f"{name}_lo"] - 1e-9 <= value <= rates[f"{name}_hi"] + 1e-9 for name, value in truth.items()]
        )
    assert np.mean(held, axis=0).min() >= 0.93


def test_one_stratum_gives_the_exact_interval():
    rates = measured_rates(np.array([[0, 0, 3, 47.0]]), np.array([10**7]), np.array([[0, 0, 1, 1]], bool))
    assert [rates["contamination_lo"], rates["contamination_hi"]] == pytest.approx(
        np.ravel(rate_interval(3, 50)), abs=0.01
    )


def test_any_kept_column_reaches_the_tables():
    def odd(frame):
        when = pd.Timestamp("2020") + pd.to_timedelta(frame["id"], "D")
        return frame.assign(
            curve=[[1.0, 2]] * len(frame), blob=b"\xff", when=when, none=None, in_training="x", split=1.5
        )

    names = ["curve", "blob", "when", "none", "in_training", "split"]
    study = Study(labelled := odd(two_classes(400)), keep=names)
    scored, account = study.score(labelled, follow_up=20)
    assert scored["curve"][0].as_py() == [1, 2] and scored["input_in_training"][0].as_py() == "x"
    assert "when" in pd.read_csv(LIST) and len(pd.read_csv(LIST.with_name("v.candidates.csv"))) == account["selected"]
    assert {"split", "input_split"} < set(pd.read_parquet(study.results / "labelled.parquet")) and study.report(
        "v"
    ).exists()


def test_the_report_draws_the_sky_and_the_kept_columns():
    def placed(frame):
        return frame.assign(
            RAJ2000=frame["id"] / 7, DEJ2000=np.sin(frame["id"]), mag=18 + np.cos(frame["id"]), name="<i>x</i>"
        )

    study = Study(placed(two_classes(800)), keep=["name", "RAJ2000", "DEJ2000", "mag"])
    study.score(placed(two_classes(1500, seed=1)))
    page = study.report("v").read_text()
    assert "&lt;i&gt;x" in page and "<i>" not in page and (study.results / "scored/v.pdf").exists()
    details = pd.read_json(study.folder.details("v"), typ="series")
    assert details["sky"]["names"] == ["RAJ2000", "DEJ2000"] and [each["name"] for each in details["kept"]] == ["mag"]
    drawn = pd.read_json(study.folder.evaluation / "diagnostics.json", typ="series")["selection_function"]
    assert [each["feature"] for each in drawn] == ["mag", "a", "b"]

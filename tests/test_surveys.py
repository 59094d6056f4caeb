"""What is said of a survey, against simulated truth."""

import numpy as np
import pandas as pd
import pytest
from helpers import Study, two_classes

from skysieve.core.errors import SieveError
from skysieve.tasks.survey_wording import scored_lines

GOAL = {"max_contamination": 0.1}
GAP = 2.5


def study_of(seed, rows=5000, goal=GOAL, **keys):
    return Study(two_classes(rows, 0.3, GAP, seed), operating_point=goal, cv_folds=2, **keys)


def outcome(study, frame, **keys):
    scored, account = study.score(frame, **keys)
    selected, point = scored["selected"].to_numpy(), account["operating_point"]
    truth = {"contamination": 1 - frame["y"][selected].mean(), "completeness": selected[frame["y"] == 1].mean()}
    held = {f"{name} held": point[f"{name}_lo"] <= value <= point[f"{name}_hi"] for name, value in truth.items()}
    held["share held"] = account["estimated_fraction_lo"] <= frame["y"].mean() <= account["estimated_fraction_hi"]
    return (
        truth
        | held
        | point
        | {"differs": account["differs"], "width": point["contamination_hi"] - point["contamination_lo"]}
    )


@pytest.fixture(autouse=True)
def no_explanations(monkeypatch):
    monkeypatch.setattr("skysieve.surveys.candidates.EXPLAINING", 0)


@pytest.mark.slow
def test_a_survey_that_is_alike_or_differs_in_its_shares():
    found = {share: [] for share in (0.3, 0.8, 0.05, 0.003)}
    for seed in range(15):
        study = study_of(seed)
        for share, outcomes in found.items():
            outcomes.append(outcome(study, two_classes(12_000, share, GAP, 100 + seed)))
    found = {share: pd.DataFrame(each) for share, each in found.items()}
    every = pd.concat(found.values())
    assert (every.filter(like="held").mean() >= 0.9).all() and (every.query("reached")["contamination"] < 0.2).all()
    assert found[0.3]["differs"].isna().mean() > 0.85 and found[0.3]["width"].mean() < 0.05
    for share in (0.8, 0.05):
        assert (found[share]["differs"] == "shares").all() and found[share]["reached"].mean() > 0.7
        assert found[share]["contamination"].mean() == pytest.approx(0.09, abs=0.03)
    assert found[0.8]["width"].mean() < 0.05 and not found[0.003]["reached"].any()


@pytest.mark.slow
@pytest.mark.parametrize(("features", "rows"), [(1, 200), (5, 3000), (60, 500)])
def test_a_survey_like_the_labelled_rows_is_seldom_said_to_differ(features, rows):
    verdicts = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.standard_t(5, (rows + 3000, features))).add_prefix("x").round(2)
        frame = frame.assign(y=rng.normal(frame["x0"]) > 1, x0=frame["x0"].mask(rng.random(len(frame)) < 0.1))
        verdicts.append(Study(frame[:rows], features=list(frame)[:-1], cv_folds=2).score(frame[rows:])[1]["differs"])
    assert verdicts.count(None) >= (7 if features < 60 else 5)


def test_a_value_that_many_rows_share_does_not_make_a_survey_differ():
    def capped(seed):
        return two_classes(4000, seed=seed).assign(b=lambda rows: rows["b"].clip(upper=0.1))

    scored, account = Study(capped(0), cv_folds=2).score(capped(1))
    assert account["differs"] is None and scored["outside_training"].to_numpy().mean() < 0.02


@pytest.mark.slow
def test_a_survey_of_nothing_but_contaminants():
    found = [study_of(seed).score(two_classes(3000, 0, GAP, 100 + seed))[1] for seed in range(8)]
    points = pd.DataFrame(each["operating_point"] for each in found)
    assert not points["reached"].any() and points["expected_contamination"].mean() > 0.6
    assert (points["contamination_hi"] == 1).mean() > 0.85 and np.median(
        [each["estimated_fraction_lo"] for each in found]
    ) == 0


@pytest.mark.parametrize("change", ["noisier", "moved", "cut"])
@pytest.mark.slow
def test_a_survey_that_differs_in_its_features(change):
    found = []
    for seed in range(8):
        frame = two_classes(8000, 0.3, GAP, 100 + seed)
        noise = np.random.default_rng(seed).normal(0, 0.8, 8000)
        changed = {"noisier": frame.assign(a=frame["a"] + noise), "moved": frame.assign(b=frame["b"] + 1)}
        found.append(outcome(study_of(seed), changed.get(change, frame.query("a < 2.5"))))
    found = pd.DataFrame(found)
    assert (found["differs"] == "features").all() and found["contamination held"].mean() > 0.85
    assert (found.query("reached")["contamination"] < 0.2).all() and (
        change != "moved" or found["reached"].mean() > 0.7
    )


def test_the_features_that_differ_are_named_and_unsupported_rows_marked():
    labelled, frame = two_classes(4000, 0.3, GAP), two_classes(6000, 0.3, GAP, 1)
    labelled.loc[::400, "b"] += 6  # stragglers, which widen the ranges but can speak for nothing
    frame.loc[:2000, "b"] = np.random.default_rng(0).normal(5.5, 0.3, 2001)
    scored, account = Study(labelled).score(frame)
    outside = scored["outside_training"].to_numpy()
    assert account["differing_features"] == ["b"] and outside[:2000].mean() > 0.9 and outside[2001:].mean() < 0.03
    assert "differs from the labelled rows in b" in str(scored_lines(account))


@pytest.mark.slow
def test_a_lost_band_is_allowed_for():
    found = []
    for seed in range(8):
        labelled, frame = (two_classes(6000, 0.3, 2, each) for each in (seed, 100 + seed))
        study = Study(labelled.assign(b=labelled["b"] + 2 * labelled["y"]), operating_point=GOAL, cv_folds=2)
        found.append(outcome(study, frame.assign(b=np.nan)))
    found = pd.DataFrame(found)
    assert found.filter(like="held").mean().min() > 0.85 and abs(found["contamination"].mean() - 0.09) < 0.03


@pytest.mark.slow
@pytest.mark.parametrize("goal", [GOAL, {"min_completeness": 0.8}], ids=str)
def test_confidence_makes_the_goal_hold_that_often(goal):
    held = {}
    for confidence in ({}, {"confidence": 0.9}):
        studies = (study_of(seed, 1200, goal | confidence) for seed in range(25))
        found = pd.DataFrame(outcome(each, two_classes(3000, 0.2, GAP, 99 + at)) for at, each in enumerate(studies))
        meets = found["contamination"] <= 0.1 if goal == GOAL else found["completeness"] >= 0.8
        held[bool(confidence)] = meets[found["reached"]].mean()
    assert held[False] < 0.8 < held[True]


def test_a_given_fraction_is_used_and_questioned():
    study, frame = study_of(0), two_classes(10_000, 0.05, GAP, 1)
    for fraction, is_questioned in ((0.05, False), (0.5, True)):
        scored, account = study.score(frame, positive_fraction=fraction)
        expected, point = study.model().predict(frame, fraction), account["operating_point"]
        assert scored["selected"].to_pylist() == expected["selected"].tolist()
        np.testing.assert_allclose(scored["probability"], expected["probability"])
        assert ("suggests 0.0" in str(account["warnings"])) == is_questioned != point["reached"]
        assert point["contamination_lo"] <= 1 - frame["y"][expected["selected"]].mean() <= point["contamination_hi"]


def test_the_sample_is_spread_over_a_sorted_survey_in_tiles(monkeypatch):
    monkeypatch.setattr("skysieve.stages.finish.SAMPLE_ROWS", 3000)
    study, frame = study_of(0), two_classes(20_000, 0.1, GAP, 1).sort_values("y")
    for index in range(4):
        frame[5000 * index : 5000 * (index + 1)].to_parquet(f"tile{index}.parquet")
    (whole, account), (joined, tiled) = study.score(frame), study.score("tile*.parquet")
    assert account["estimated_fraction"] == pytest.approx(0.1, abs=0.025) and account["differs"] == "shares"
    assert whole.equals(joined) and account["operating_point"] == tiled["operating_point"]


def three_classes(rows, shares, seed):
    rng = np.random.default_rng(seed)
    y = rng.choice(3, rows, p=shares)
    return pd.DataFrame({"a": rng.normal(3 * (y == 1)), "b": rng.normal(3 * (y == 2)), "y": np.array(list("pqr"))[y]})


@pytest.mark.slow
def test_several_classes_get_shares_and_a_threshold_each():
    held, dirt = [], []
    for seed in range(10):
        study = Study(three_classes(4000, [1 / 3] * 3, seed), operating_point={"max_contamination": 0.05}, cv_folds=2)
        scored, account = study.score(frame := three_classes(8000, [0.75, 0.2, 0.05], 100 + seed))
        assert account["differs"] == "shares" and set(study.summary["operating_point"]) == set("pqr")
        for name, point in account["operating_point"].items():
            low, high = (account[f"estimated_fraction_{end}"][name] for end in ("lo", "hi"))
            dirt.append((frame["y"][scored[f"selected_{name}"].to_numpy()] != name).mean())
            held += [
                low <= (frame["y"] == name).mean() <= high,
                point["contamination_lo"] <= dirt[-1] <= point["contamination_hi"],
            ]
    assert np.mean(held) >= 0.9 and np.mean(dirt) == pytest.approx(0.045, abs=0.02)
    assert {"selected_p", "selected_q", "selected_r"} < set(study.model().predict(frame))
    listed = pd.read_csv(study.results / "scored/v.candidates.csv")
    assert listed["class"].value_counts().to_dict() == account["selected"]
    assert "v.candidates.csv" in study.report("v").read_text()


def test_a_fitted_value_says_how_its_survey_differs():
    frame = two_classes(2000).assign(y=lambda each: each["a"] + each["b"])
    study, later = Study(frame, task="regression", models=["tree"]), two_classes(2000, seed=1)
    assert study.score(later)[1]["differs"] is None
    assert study.score(later.assign(a=later["a"] + 1))[1]["differing_features"] == ["a"]
    with pytest.raises(SieveError, match="`follow_up` is for classification"):
        study.score(later, follow_up=50)


@pytest.mark.parametrize("rows", [1, 3, 40])
@pytest.mark.slow
def test_a_tiny_survey_is_scored_and_promises_little(rows):
    study = study_of(0)
    scored, account = study.score(two_classes(rows, 0.3, GAP, 1), follow_up=20)
    assert len(scored) == rows and account["estimated_fraction_hi"] - account["estimated_fraction_lo"] > 0.2
    assert study.score(pd.DataFrame({"a": [np.nan] * rows, "b": np.nan}))[1]["operating_point"] is None
    assert f"{rows} rows, {rows} not scored" in study.report("v").read_text()

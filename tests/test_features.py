"""Categories, errors, feature sets and unlabelled rows, on simulated tables."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import ROOT, SHARED, Project, Study, dataset, shared, two_classes
from sklearn.metrics import roc_auc_score

from skysieve.core.errors import SieveError

TREES = {"lightgbm": {"n_estimators": 60, "num_leaves": 8}}


def with_kinds(rows, levels, seed=0):
    """Every other kind is of the class four times in five, and the rest once."""
    rng = np.random.default_rng(seed)
    kind = rng.integers(levels, size=rows)
    y = (rng.random(rows) < np.where(kind % 2, 0.8, 0.2)).astype(int)
    return pd.DataFrame({"kind": [f"Type{each}" for each in kind], "a": rng.normal(size=rows), "code": kind, "y": y})


@pytest.mark.parametrize("models", [["logistic"], TREES], ids=["filled", "native"])
@pytest.mark.parametrize("levels", [2, 6, 80])
@pytest.mark.parametrize("keys", [{"features": ["kind"]}, {"features": ["code", "a"], "categories": ["code"]}], ids=str)
def test_a_category_is_learnt_whatever_its_number_of_values(levels, models, keys):
    study = Study(with_kinds(3000, levels), models=models, cv_folds=2, **keys)
    assert 0.74 < study.summary["champion"]["test"]["roc_auc"] < 0.86


def test_a_category_of_names_teaches_nothing():
    frame = two_classes(900).assign(name=lambda each: "HD" + each["id"].astype(str))
    assert Study(frame, features=["a", "name"], models=TREES).board["cv_roc_auc"][0] > 0.86


def test_an_unseen_value_is_a_gap_and_letter_case_is_forgiven():
    import mlflow.pyfunc

    study = Study(with_kinds(2000, 4), features=["kind", "a"], models=["logistic"])
    rows = pd.DataFrame({"kind": ["Type1", " TYPE1", "Type2", "new", None, "--"], "a": 0.0})
    scored = study.model().predict(rows)
    assert scored["missing"].isna().tolist() == [True] * 3 + [False] * 3
    assert scored["probability"].tolist() == pytest.approx([0.8, 0.8, 0.2, 0.5, 0.5, 0.5], abs=0.1)
    rows.to_csv("rows.csv", index=False)
    assert study.score("rows.csv")[0]["probability"].to_pylist() == pytest.approx(scored["probability"].tolist())
    served = mlflow.pyfunc.load_model(study.folder.model)
    assert served.predict(rows)["probability"].tolist() == pytest.approx(scored["probability"].tolist())


def test_the_values_of_a_category_come_from_the_training_rows():
    with_kinds(300, 3).to_csv("train.csv")
    with_kinds(300, 5, 1).to_csv("test.csv")
    data = dataset(data="train.csv", test_data="test.csv", target="y", features=["kind", "a"])
    assert sorted(data.recipe.levels["kind"]) == ["Type0", "Type1", "Type2"]


@pytest.mark.parametrize("share", [0.02, 0.7])
def test_measurements_among_remarks_are_no_category(share):
    frame = two_classes(300)
    with pytest.raises(SieveError, match="must hold numbers.*'<0.5'"):
        Study(frame.assign(b=frame["b"].astype(str).mask(frame["id"] < 300 * share, "<0.5")))


def test_errors_tell_the_models_which_values_to_trust():
    frame, rng = two_classes(6000, 0.5, 3), np.random.default_rng(1)
    frame["e_a"] = rng.choice([0.1, 6], len(frame))
    frame["a"] += rng.normal(0, frame["e_a"])
    plain = Study(frame, features=["a"], models=TREES, cv_folds=2).board["cv_roc_auc"][0]
    study = Study(frame, features=["a"], models=TREES, cv_folds=2, errors={"A": "e_a"})
    assert study.board["cv_roc_auc"][0] > plain + 0.02 and study.model().columns == ["a", "e_a"]
    sure, unsure, unknown = study.model().predict({"a": [3, 3, 3], "e_a": [0.1, 6, np.nan]})["probability"]
    assert sure > 0.9 and unsure < 0.7 and 0.3 < unknown < 1


@pytest.mark.parametrize("split", [{}, {"stratify": False}], ids=str)
@pytest.mark.parametrize("copies", [0, 60])
def test_the_split_does_not_depend_on_the_features(split, copies):
    frame = two_classes(1000).assign(c=lambda each: np.sin(each["id"]))
    frame.loc[:2, "b"], frame.loc[3:5, ["a", "b"]] = np.nan, np.nan
    frame.loc[1000 - copies :, ["a", "b", "y"]] = frame.loc[500 : 499 + copies, ["a", "b", "y"]].to_numpy()
    frame.to_parquet("t.parquet")

    def places(*features):
        data = dataset(data="t.parquet", target="y", features=features, feature_sets={}, split=split)
        found = dict(zip(data.train.X[:, 0], data.train.fold, strict=True)) | dict.fromkeys(data.test.X[:, 0], "test")
        return [found[each] for each in frame["a"][6 : 1000 - copies] if (frame["a"] == each).sum() == 1]

    assert places("a", "b") == places("a") == places("a", "c")


def test_feature_sets_share_rows_and_folds_and_any_may_win():
    frame, models = two_classes(1500), {"lda": {}, "gaussian_nb": {}, "ensemble": {}}
    study = Study(frame, features=["b"], feature_sets={"good": ["a"], "same": ["b"]}, models=models)
    assert study.board["feature_set"].value_counts().to_dict() == {"features": 3, "good": 3, "same": 3}
    own, good, same = study.summary["comparison"]
    assert good["difference_lo"] > 0.3 and same["cv_difference"] == same["difference_hi"] == 0
    assert study.summary["champion"]["feature_set"] == "good" and study.model().columns == ["a"]
    assert "good" in study.summary["answer"] and 'id="sets"' in study.report().read_text()
    assert Study(frame, features=["a"], models=models).board["cv_average_precision"][0] == good["cv_score"]


@pytest.mark.slow
def test_the_paired_interval_holds_the_true_difference():
    later, held, widths = two_classes(100_000, 0.3, 1.5, 99), [], []
    later["c"] = later["a"] + 0.5 * later["b"]
    truth = roc_auc_score(later["y"], later["c"]) - roc_auc_score(later["y"], later["a"])
    for seed in range(60):
        frame = two_classes(800, 0.3, 1.5, seed).assign(c=lambda each: each["a"] + 0.5 * each["b"])
        summary = Study(frame, features=["a"], feature_sets={"c": ["c"]}, select_by="roc_auc", cv_folds=2).summary
        rival, test = summary["comparison"][1], summary["champion"]["test"]
        held += [rival[f"{part}difference_lo"] <= truth <= rival[f"{part}difference_hi"] for part in ("", "cv_")]
        widths.append((rival["difference_hi"] - rival["difference_lo"]) / (test["roc_auc_hi"] - test["roc_auc_lo"]))
    assert np.mean(held) >= 0.9 and np.mean(widths) < 0.7


def test_a_single_model_must_be_shown_to_beat_the_ensemble():
    passed_over = 0
    for seed in range(8):
        study = Study(two_classes(400, seed=seed), models=["lda", "qda", "gaussian_nb", "ensemble"])
        passed_over += study.board["cv_average_precision"].idxmax() > 0
        assert (
            study.board["model"][0] == "ensemble"
            or not study.board.query("model == 'ensemble'")["tied_with_champion"].item()
        )
    assert passed_over


def labels_with_unknowns():
    frame = two_classes(600).assign(y=lambda each: np.array(["star", "qso"])[each["y"]], row=lambda each: -each["id"])
    frame.loc[10:19, "y"], frame.loc[400:409, "y"], frame.loc[500:504, "y"] = None, "Unknown", "junk"
    return frame


def test_rows_with_no_label_are_scored_unasked():
    frame = labels_with_unknowns()
    frame[:300].to_csv("t1.csv", index=False)
    frame[300:].to_parquet("t2.parquet")
    keys = {"unlabelled": ["unknown", "bcu"], "relabel": {"junk": None}, "keep": ["id", "row"]}
    study = Study(["t1.csv", "t2.parquet"], **keys)
    scored, rows = pd.read_parquet(study.results / "scored/unlabelled.parquet"), [*range(10, 20), *range(400, 410)]
    assert scored["row"].tolist() == scored["id"].tolist() == (-scored["input_row"]).tolist() == rows
    assert scored["probability"].tolist() == pytest.approx(study.model().predict(frame)["probability"][rows].tolist())
    assert study.summary["unlabelled"]["rows"] == 20 and study.summary["classes"].keys() == {"qso", "star"}
    assert "No row has the label 'bcu'" in study.summary["warnings"][0]
    assert study.score(frame[["id", "a", "b"]])[0].column_names[:2] == ["id", "probability"]
    Study(two_classes(300))
    assert not list(study.results.glob("scored/unlabelled*"))


def test_a_fitted_target_can_be_unlabelled_too():
    frame = two_classes(300).assign(y=lambda each: each["a"].mask(each["id"] < 7, 5).mask(each["id"] == 9))
    assert Study(frame, task="regression", models=["tree"], unlabelled=5).summary["unlabelled"]["rows"] == 8


@pytest.mark.slow
def test_unlabelled_rows_through_the_workflow(tmp_path):
    labels_with_unknowns().to_csv("t.csv", index=False)
    study = {"data": "t.csv", "target": "y", "features": ["a", "b"], "models": ["lda"], "positive": "qso"}
    project, table = Project(tmp_path, {"studies": {"small": study}}), Path("results/small/scored/unlabelled.parquet")
    assert f"{table}: 10 rows" in project.run().stdout and not Path("results/small/OUT_OF_DATE.txt").exists()
    assert "apply unlabelled" in {run.info.run_name for run in project.runs()}
    table.unlink()
    assert "evaluate small" in project.jobs("-n")
    study["keep"] = ["nothing"]
    assert "no column 'nothing'" in project.run("-n", ok=False).stdout
    study |= {"keep": [], "apply_to": {"unlabelled": {"data": "t.csv"}}}
    project.run()
    assert [len(pd.read_parquet(table.with_stem(name))) for name in ("unlabelled", "unlabelled_rows")] == [600, 10]


@pytest.mark.slow
def test_the_chandra_example(tmp_path):
    shared("data/chandra_hess_fields.csv")
    config = yaml.safe_load((ROOT / "resources/chandra.yaml").read_text()) | {"data_dirs": [str(SHARED / "data")]}
    Project(tmp_path, config).run()
    summary = json.loads(Path("results/chandra/summary.json").read_text())
    assert summary["rows"]["used"] == 2941 and summary["champion"]["test"]["average_precision"] > 0.75
    assert summary["comparison"][1]["difference_hi"] < -0.1
    scored = pd.read_parquet("results/chandra/scored/hess_fields.parquet")
    assert scored["prediction"].notna().sum() == 2000 and {"CSCv2_name", "HESS_name"} < set(scored)

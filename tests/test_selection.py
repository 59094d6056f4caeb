import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import run_stages, shared, survey

import skysieve
from skysieve.config import models as table
from skysieve.core.errors import SieveError
from skysieve.samples.dataset import Dataset

MODELS = {"qda": {}, "logistic": {}, "knn": {"n_neighbors": [5, 15], "scale": "whiten"}, "ensemble": {}}


@pytest.fixture(autouse=True)
def stars(in_scratch):
    survey(6000).to_csv("stars.csv", index=False)


@pytest.mark.parametrize(
    "study",
    [
        {"models": MODELS, "operating_point": {"max_contamination": 0.3}, "n_features": [2, 4]},
        {"task": "regression", "target": "r", "features": ["g", "i"], "models": ["knn", "kernel_ridge", "ensemble"]},
    ],
    ids=["classes", "value"],
)
def test_the_test_rows_decide_nothing(study):
    test, rng = survey(seed=1), np.random.default_rng(0)
    test.to_csv("true.csv", index=False)
    scrambled = test.apply(rng.permutation)
    scrambled.assign(u=scrambled["u"] * 1.3, g=scrambled["g"] + 2).to_csv("false.csv", index=False)
    (a, true, first), (b, false, second) = (run_stages(n, test_data=f"{n}.csv", **study) for n in ("true", "false"))
    scores = [each["champion"]["test"][true["select_by"]] for each in (true, false)]
    assert max(scores) > 8 * min(scores)
    assert true["threshold"] == false["threshold"] and true["operating_point"] == false["operating_point"]
    chosen = ["model", "params", "n_features", "champion", "tied_with_champion", *first.filter(like="cv_")]
    assert first[chosen].equals(second[chosen]) and first["champion"].sum() == 1
    blends = [[c["members"] for c in json.loads((f.evaluation / "candidates.json").read_text())] for f in (a, b)]
    assert blends[0] == blends[1] and any(blends[0])
    survey(seed=2).assign(u=lambda frame: frame["u"] * rng.uniform(0.9, 1.3, len(frame))).to_csv("new.csv")
    assert skysieve.load(a.root).predict("new.csv").equals(skysieve.load(b.root).predict("new.csv"))


def test_cross_validation_matches_scikit_learn_with_scaling_inside_the_folds():
    from sklearn.metrics import average_precision_score
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    folder, _, board = run_stages(models={"knn": {"n_neighbors": 7, "scale": "standard"}})
    rows, model = (
        vars(Dataset.load(folder.dataset).train),
        make_pipeline(StandardScaler(), KNeighborsClassifier(7)),
    )
    scores = cross_val_predict(model, rows["X"], rows["y"], cv=PredefinedSplit(rows["fold"]), method="predict_proba")
    assert board["cv_average_precision"][0] == pytest.approx(average_precision_score(rows["y"], scores[:, 1]))


def test_balanced_weights_are_calibrated_away():
    folder, _, _ = run_stages(models={"logistic": {}})
    model, stars = skysieve.load(folder.root), survey(seed=1)
    share = (stars["class"] == "variable").mean()
    assert model.estimators["logistic"].predict_proba(model.features(stars))[:, 1].mean() > 3 * share
    assert model.predict(stars)["probability"].mean() == pytest.approx(share, rel=0.25)


def test_an_unreachable_point_is_said_to_be_so():
    _, summary, _ = run_stages(models={"lda": {}}, features=["i-z"], operating_point={"max_contamination": 0.01})
    assert "1.0% cannot be reached; the nearest is" in summary["answer"]


def test_a_failed_candidate_has_a_reason_and_no_numbers():
    _, summary, board = run_stages(
        models={"knn": {"n_neighbors": [5, 10**6, -1]}, "gmm_bayes": {"n_components": [[1, 2, 3]]}}
    )
    failed = board[board["status"] == "failed"]
    assert len(failed) == 3 and failed["completeness"].isna().all() and failed["reason"].str.contains("n_").all()
    assert summary["champion"]["params"] == {"n_neighbors": 5} and "3 of 4 candidates failed" in summary["warnings"][0]


def test_without_cross_validation_nothing_is_chosen():
    _, summary, board = run_stages(models={"lda": {}, "qda": {}}, cv_folds=0)
    assert summary["champion"] is None and not board["champion"].any() and board.filter(like="cv_").empty


def test_kernel_methods_refuse_past_their_limit(monkeypatch):
    monkeypatch.setitem(table.MODELS, "rbf_svm", table.Model("", "skysieve.models.svm.KernelSVM", max_rows=1000))
    with pytest.raises(SieveError, match="at most 1,000 training rows.*neural_net"):
        run_stages(models={"rbf_svm": {}})


def test_an_estimator_by_import_path():
    Path("own_model.py").write_text("from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB): pass\n")
    models = {
        "mine": {"model": "own_model.Mine"},
        "sklearn.linear_model.RidgeClassifier": {"alpha": [1e6, 1e7]},
    }
    folder, summary, board = run_stages(models=models)
    assert (board["status"] == "ok").all() and summary["champion"]["model"] == "mine"
    assert (folder.model / "code/own_model.py").exists()


@pytest.mark.slow
def test_regression_withstands_heavy_tails_and_wild_targets():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 3))
    frame = pd.DataFrame({"a": np.exp(3 * X[:, 0]), "b": X[:, 1], "c": rng.standard_cauchy(3000)})
    frame["y"] = X[:, 0] + np.sin(2 * X[:, 1]) + rng.normal(0, 0.1, 3000)
    frame[2000:].to_csv("test.csv", index=False)
    frame.loc[:19, "y"] = rng.normal(0, 300, 20)
    frame[:2000].to_csv("stars.csv", index=False)
    _, summary, _ = run_stages(task="regression", target="y", features=list("abc"), test_data="test.csv", cv_folds=3)
    assert summary["champion"]["test"]["rms"] < 0.4


def test_three_real_classes():
    path = shared("catalogues/Skyserver_SQL2_27_2018 6_51_39 PM.csv")
    _, summary, _ = run_stages(data=str(path), models={"qda": {}, "knn": {"n_neighbors": 9}, "ensemble": {}})
    assert [each["class"] for each in summary["champion"]["per_class"]] == ["GALAXY", "QSO", "STAR"]
    assert all(each["completeness"]["lo"] > 0.8 for each in summary["champion"]["per_class"])
    assert np.sum(summary["champion"]["confusion"]) == summary["n_test"]


def test_a_candidate_is_the_same_in_a_grid_as_alone_though_its_estimator_overwrites_its_inputs():
    def board(alphas):
        grid = {"alpha": alphas, "copy_X": False, "scale": ["none", "whiten"]}
        study = {"target": "z", "task": "regression", "features": list("ugri"), "n_features": [2, 4]}
        found = run_stages(data="stars.csv", models={"sklearn.linear_model.Ridge": grid}, **study)[2]
        return sorted(found.loc[found["params"].str.contains("30"), "cv_rms"])

    survey(400).to_csv("stars.csv", index=False)
    assert board([1, 2, 30]) == board([30]) and len(set(board([30]))) == 4

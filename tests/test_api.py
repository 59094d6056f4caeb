"""skysieve.load and what it returns."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from astropy.table import MaskedColumn, QTable, Table
from helpers import ROOT, Study, survey, two_classes

import skysieve
from skysieve.config.file import resource


@pytest.fixture
def model(built):
    return skysieve.load(built.path / "results/small")


def test_predict_takes_what_users_have_and_gives_what_apply_wrote(built, model):
    frame = pd.read_parquet(built.path / "survey.parquet")
    written, table = pd.read_parquet(built.path / "results/small/scored/survey.parquet"), Table.from_pandas(frame)
    table.write("t.fits")
    forms = [
        frame,
        frame.rename(columns=str.upper),
        frame.astype({"g": str}),
        frame.convert_dtypes(),
        table,
        QTable(table),
    ]
    forms += [table.as_array(), pa.Table.from_pandas(frame), frame.to_dict("list"), "t.fits", Path("t.fits")]
    for form in forms:
        assert model.predict(form, keep=["id"]).rename(columns=str.lower).equals(written), type(form)
    assert model.predict(frame.iloc[0].to_dict())["probability"][0] == pytest.approx(written["probability"][0])
    assert model.predict(frame[::-2]).index.equals(frame[::-2].index)
    assert list(model.predict(frame[:0])) == list(written)[1:]


def test_whole_numbers_masks_units_and_long_ids():
    labelled = Table.from_pandas(two_classes(300).assign(a=lambda frame: frame["a"] + 5))
    labelled["a"].unit = "Jy"
    labelled.write("t.fits")
    model = Study("t.fits").model()
    expected = model.predict({"a": [5.0, 7.0, np.nan], "b": [0.0, 1.0, 0.0]})
    ids = MaskedColumn([2**62 + 1, 0, 3], mask=[False, True, False])
    table = Table(
        {"A": MaskedColumn([5000, 7000, 0], mask=[False, False, True], unit="mJy"), "b": [0, 1, 0], "id": ids}
    )
    for each in (table, QTable(table)):
        pd.testing.assert_frame_equal(model.predict(each), expected)
    assert expected["missing"][2] == "a" and model.predict(table, keep=["id"])["id"][0] == 2**62 + 1
    assert table["A"].unit == "mJy" and table.colnames == ["A", "b", "id"]


def test_probabilities_and_the_fitted_estimators():
    frame = two_classes(600).assign(
        y=lambda f: np.where(f["id"] % 4, f["y"], 2), b=lambda f: f["b"] + 3 * (f["id"] % 4 == 0)
    )
    model = Study(frame, models=["qda"], n_features=[2]).model()
    frame.loc[0, ["a", "b"]] = frame.loc[1, "a"] = -9999
    probabilities, scored = model.predict_proba(frame), model.predict(frame)
    np.testing.assert_array_equal(probabilities, scored[[f"probability_{name}" for name in model.classes]])
    assert np.isnan(probabilities[0]).all() and probabilities[1:].sum(axis=1) == pytest.approx(1)
    (pipeline,) = model.estimators.values()
    assert pipeline["model"].means_.shape == (3, 2) and pipeline.score(model.features(frame)[1:], frame["y"][1:]) > 0.75


def test_a_share_of_positives(model):
    stars = survey(50)
    rare = model.predict(stars, positive_fraction=0.001)["probability"]
    assert (rare < model.predict(stars)["probability"]).all()
    np.testing.assert_array_equal(model.predict_proba(stars, 0.001)[:, 1], rare)


def test_mistakes_name_their_cause(model):
    for call, message in (
        (lambda: model.predict(survey(5).drop(columns="u")), "has no column 'u'"),
        (lambda: model.predict(np.ones((5, 4))), "no column names"),
        (lambda: model.predict(survey(5), positive_fraction=3), "positive_fraction should be less than 1"),
        (lambda: model.predict("nowhere.csv"), "nowhere.csv"),
        (lambda: skysieve.load("results/none"), "holds no model"),
        (lambda: skysieve.load("models:/small@champion"), "no mlflow.db here"),
    ):
        with pytest.raises(skysieve.SieveError, match=message):
            call()
    assert not Path("mlflow.db").exists()


@pytest.mark.parametrize("task", [{}, {"task": "regression", "target": "a", "features": ["b", "y"]}], ids=str)
@pytest.mark.slow
def test_loading_a_default_champion_unpickles_nothing(task):
    defaults = resource("default_models.yaml")[task.get("task", "classification")]
    table, folders = two_classes(200), []
    for name in set(defaults) - {"ensemble"}:
        folders.append(str(Study(table, models={name: defaults[name]}, cv_folds=2, **task).results.rename(name)))
    table.to_parquet("t.parquet")
    script = f"""import sys, skysieve, skops.io, lightgbm, pandas
def watch(event, details):
    assert event != "pickle.find_class", details
[skysieve.load(each).predict("t.parquet") for each in {folders}]  # numba keeps its compiled loops as pickles
sys.addaudithook(watch)
assert all(len(skysieve.load(each).predict("t.parquet")) == 200 for each in {folders})"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not [file for each in folders for file in Path(each, "model").rglob("*.pkl")]


def test_a_users_estimator_that_skops_cannot_hold_is_still_saved():
    Path("odd_model.py").write_text(
        "import collections, datetime\nfrom sklearn.naive_bayes import GaussianNB\nclass Odd(GaussianNB):\n"
        "    def fit(self, X, y):\n        self.when_ = datetime.date.today()\n        return super().fit(X, y)\n"
    )
    study = Study(table := two_classes(200), models={"odd": {"model": "odd_model.Odd"}})
    Path("odd_model.py").unlink()
    table.to_parquet("t.parquet")
    script = f"import skysieve; skysieve.load('{study.results}').predict('t.parquet').to_parquet('out.parquet')"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert pd.read_parquet("out.parquet")["probability"].equals(study.model().predict(table)["probability"])


TASK = """
import numpy as np
from skysieve.core.declared import declared
from skysieve.stats.metrics import mean
from skysieve.tasks.task import Metric
from skysieve.tasks.value import Value

@declared("count")
class Count(Value):
    key = "count"
    default_metric = "exact"
    metrics = (*Value.metrics, Metric("exact", lambda o: mean(o.chosen.round() == o.y, o.rows), selectable=True))

    def columns(self, prediction, chosen):
        return {"count": chosen.round()}
"""


@pytest.mark.slow
def test_a_task_and_its_metric_are_added_in_one_module(project, tmp_path):
    project.workflow = shutil.copytree(ROOT, tmp_path / "new", ignore=shutil.ignore_patterns(".*", "results", "tests"))
    (project.workflow / "scripts/skysieve/tasks/count.py").write_text(TASK)
    survey(400).assign(n=lambda frame: frame["r"].round()).to_csv(project.path / "stars.csv", index=False)
    project.study.update(task="count", target="n", features=["g", "i"], models=["knn"])
    project.run()
    assert (
        project.leaderboard()["exact_lo"][0] > 0.5
        and "exact" in (project.path / "results/small/report.html").read_text()
    )
    assert (pd.read_parquet(project.path / "results/small/scored/survey.parquet")["count"] % 1 == 0).all()

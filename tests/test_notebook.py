"""`skysieve.run`, and the example notebook."""

import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest
from astropy.table import Table
from helpers import ROOT, shared, two_classes
from nbclient import NotebookClient

import skysieve

KEYS = {"target": "y", "features": ("a", "b"), "models": {"knn": {"n_neighbors": np.array([5, 15])}}, "cv_folds": 2}


@pytest.mark.slow
def test_a_table_in_memory_goes_through_the_workflow(capsys):
    table, survey = Table.from_pandas(two_classes(600), units={"a": "mag"}), two_classes(300, seed=1)
    keys = KEYS | {"names": {1: "<b>$rare$</b>"}, "apply_to": {"v": {"data": survey, "positive_fraction": 0.3}}}
    result = skysieve.run(table, **keys)
    said = capsys.readouterr().out
    assert "jobs done" in said and "scored/v.parquet: 300 rows" in said
    assert "of them &lt;b&gt;$rare$" in result._repr_html_() and result.summary["units"] == {"a": "mag"}
    assert len(result.leaderboard) == 2 and len(result.labelled) == 600 and Path("mlflow.db").exists()
    assert result.figures["roc"]._repr_png_().startswith(b"\x89PNG") and result.figures["roc"].pdf.exists()
    assert result.predict(survey).equals(skysieve.load("results/y").predict(survey))

    records = {path: path.stat().st_mtime_ns for path in Path("results/y/work/done").glob("*.json")}
    assert skysieve.run(table, **keys).answer == result.answer
    assert all(path.stat().st_mtime_ns == then for path, then in records.items())
    table["y"] = 1 - table["y"]
    unchosen = skysieve.run(table, **KEYS | {"cv_folds": 0})
    assert unchosen.summary["classes"]["1"] == result.summary["classes"]["0"]
    with pytest.raises(skysieve.SieveError, match="no champion is chosen"):
        unchosen.predict(survey)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"features": ["aa"]}, "has no column 'aa'"),
        ({"cv_fold": 2}, "Did you mean 'cv_folds'"),
        ({"name": "../up"}, "not a safe folder name"),
        ({"models": [object()]}, "`models.0` cannot be a"),
        ({"test_data": {"url": "http://me:secret@127.0.0.1:9/a.csv", "sha256": "0" * 64}}, "has a password"),
    ],
)
def test_a_mistake_is_raised(keys, message):
    with pytest.raises(skysieve.SieveError, match=message) as raised:
        skysieve.run(two_classes(100), **KEYS | keys)
    assert "secret" not in str(raised.value) and len(str(raised.value).splitlines()) == 1
    assert not [path for path in Path().rglob("*") if path.is_file() and b"secret" in path.read_bytes()]


def test_a_study_of_a_config_file_is_not_replaced(project, monkeypatch):
    monkeypatch.chdir(project.path)
    with pytest.raises(skysieve.SieveError, match="holds a study of config.yaml"):
        skysieve.run(two_classes(100), name="small", **KEYS)


def test_the_example_is_committed_without_outputs():
    assert not any(cell.get("outputs") for cell in nbformat.read(ROOT / "docs/chandra.ipynb", 4).cells)


@pytest.mark.slow
def test_the_example_runs():
    Path("downloads").mkdir()
    shutil.copy(shared("data/chandra_train.csv"), "downloads/TD.csv")
    notebook = NotebookClient(nbformat.read(ROOT / "docs/chandra.ipynb", 4), timeout=600).execute()
    shown = [each["data"] for cell in notebook.cells for each in cell.get("outputs", ()) if "data" in each]
    assert any("in 8 classes" in each.get("text/html", "") for each in shown)
    assert sum("image/png" in each for each in shown) == 2

"""What a release wrote must open in every later one. tests/stored/<n> holds simulated studies in format n."""

import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, Project

import skysieve
from skysieve.champion import format1
from skysieve.config.models import MODELS
from skysieve.core.layout import FORMAT_VERSION
from skysieve.report.index import write_index

STORED = ROOT / "tests/stored"
FORMATS = range(1, FORMAT_VERSION + 1)
NAMES = [f"{task}-{name}" for task in ("two", "value") for name in MODELS if MODELS[name].estimator(task == "two")]
NAMES += [
    "two-ensemble",
    "value-ensemble",
    *(f"{task}-gaps" for task in ("two", "three", "value")),
    *(f"three-{name}" for name in ("lightgbm", "rbf_svm", "adaboost", "ensemble")),
]


@pytest.fixture(scope="module", params=FORMATS, ids="format {}".format)
def stored(request, tmp_path_factory):
    with tarfile.open(STORED / f"{request.param}/simulated.tar.xz") as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("stored"), filter="data")
    for model in folder.glob("*/model"):
        (model / "code").mkdir()
    return folder


def assert_same(found, expected):
    assert list(found) == list(expected)
    for name in expected:
        gaps = expected[name].isna()
        assert found[name].isna().equals(gaps), name
        ours, theirs = found[name][~gaps].tolist(), expected[name][~gaps].tolist()
        # SVMs and kernel densities work in single precision.
        assert ours == (pytest.approx(theirs, rel=1e-5) if expected[name].dtype == float else theirs), name


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_model_gives_its_stored_scores(stored, name):
    import mlflow.pyfunc

    if not (stored / name).exists():
        pytest.skip("this model came after that format")
    expected, survey = pd.read_parquet(stored / name / "scored.parquet"), pd.read_csv(stored / "survey.csv")
    model = skysieve.load(stored / name)
    assert_same(model.predict(survey), expected)
    assert_same(mlflow.pyfunc.load_model(stored / name / "model").predict(survey), expected)
    assert all(len(each.predict(model.features(survey[2:]))) == 23 for each in model.estimators.values())


def test_what_0_1_0_saved():
    expected = pd.read_csv(STORED / "1/scored.csv")
    scores = skysieve.load(STORED / "1/model").predict(expected)
    assert_same(scores[["probability", "selected"]], expected[["probability", "selected"]])
    with (STORED / "1/simulated_network.pkl").open("rb") as stream:
        member, X, expected = format1._Reader(stream).load()
    assert format1._member(member)(X).reshape(len(X), -1)[:, -1] == pytest.approx(expected)


def test_a_stored_summary_is_listed(stored):
    folder = shutil.copytree(stored / "two-lda", Path("results/stored"))
    (folder / "report.html").touch()
    assert json.loads((folder / "summary.json").read_text())["answer"][:60] in write_index().read_text()


def test_a_later_format_is_refused_by_name(stored):
    folder = shutil.copytree(stored / "two-lda", Path("later"))
    next(folder.rglob("format.json")).write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(skysieve.SieveError, match="from a later skysieve"):
        skysieve.load(folder)


LOADS = {
    "mlflow": "import mlflow; scores.append(mlflow.pyfunc.load_model(address).predict(survey))",
    "skysieve": "import skysieve; scores.append(skysieve.load(address).predict(survey))",
}


@pytest.mark.slow
def test_a_whole_folder_of_0_2_0_with_its_store(tmp_path):
    archive = subprocess.run(["git", "archive", "1a48dcb"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the history of the repository")
    for name in ("release", "project"):
        (tmp_path / name).mkdir()
    subprocess.run(["tar", "-x", "-C", tmp_path / "release"], input=archive.stdout, check=True)
    project = Project.small(tmp_path / "project")
    project.workflow = tmp_path / "release"
    project.run()
    shutil.copy(project.path / "results/small/scored/survey.parquet", project.path / "before.parquet")
    shutil.copytree(project.path / "results/small/model", project.path / "old")
    noted = next(run for run in project.runs() if run.info.run_name == "lda n_features=4").info.run_id
    project.client().set_tag(noted, "mlflow.note.content", "used in the paper")

    project.workflow = ROOT
    project.run()
    project.assert_tracked()
    assert not list(project.path.glob("results/small/model/**/*.pkl"))
    assert next(run for run in project.runs() if run.info.run_id == noted).data.tags["mlflow.note.content"]
    for order in (["mlflow", "skysieve"], ["skysieve", "mlflow"]):
        lines = ["import pandas as pd", "survey, scores = pd.read_parquet('survey.parquet'), []"]
        lines += ["for address in ('old', 'models:/small/1'):", *(f"    {LOADS[each]}" for each in order)]
        lines += ["before = pd.read_parquet('before.parquet')"]
        lines += ["assert all((each.probability - before.probability).abs().max() < 1e-12 for each in scores)"]
        lines += ["assert all(each.selected.equals(before.selected) for each in scores) and len(scores) == 4"]
        subprocess.run([sys.executable, "-c", "\n".join(lines)], cwd=project.path, check=True)

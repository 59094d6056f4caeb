"""What users do between runs: copy, reinstall, mistype, and leave files of their own about."""

import json
import os
import shutil
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, Project, Study, free_port, jobs_in, serving, survey, two_classes

from skysieve.report.figures import curves
from skysieve.report.results import Results
from skysieve.report.roc_svg import roc_svg

LATER = {f"{rule} small" for rule in ("evaluate", "plot", "report", "apply", "track")}
EVERY = LATER | {"fetch small", "split small", "fit small lda", "fit small knn"}


def results(project):
    """What users get, by name. The report is left out, because it shows when it is out of date."""
    folder = project.path / "results/small"
    files = [file for each in ("*.*", "model/**/*", "figures/*", "scored/*") for file in folder.glob(each)]
    return {file: file.read_bytes() for file in files if file.is_file() and file.suffix not in (".html", ".txt")}


def pages(project):
    return [(project.path / "results" / name).read_text() for name in ("index.html", "small/report.html")]


def shuffle_times(folder, ahead=0):
    for index, file in enumerate(sorted(folder.rglob("*"), key=lambda file: hash(file.name))):
        os.utime(file, (moment := time.time() + ahead - index, moment))


@pytest.mark.slow
def test_reruns_follow_content_through_a_copy_and_a_reinstall(project, tmp_path):
    project.workflow = shutil.copytree(ROOT, tmp_path / "new", ignore=shutil.ignore_patterns(".*", "results", "tests"))
    (project.workflow / "Snakefile").touch()
    for script in project.workflow.glob("scripts/*.py"):
        script.touch()
    shutil.rmtree(project.path / ".snakemake")
    shuffle_times(project.path)
    assert project.jobs() == {"track small"}  # the store follows the folder
    shutil.rmtree(project.path / ".snakemake")
    assert "Nothing to be done" in project.run().stdout

    shutil.rmtree(project.path / ".snakemake")
    project.study["models"]["knn"] = {"n_neighbors": [5]}
    assert project.jobs("-n") == project.jobs("-n", "--rerun-triggers", "mtime") == LATER | {"fit small knn"}
    project.study["models"]["knn"] = {"n_neighbors": [3, 9]}
    for name, jobs in (("survey.parquet", {"apply small", "report small", "track small"}), ("stars.csv", EVERY)):
        path, status = project.path / name, (project.path / name).stat()
        path.write_bytes(
            path.read_bytes().replace(b"19.1", b"19.2")
            if "csv" in name
            else path.read_bytes().replace(b"arrow", b"Arrow")
        )
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        assert path.stat().st_size == status.st_size and project.jobs("-n", "--rerun-triggers", "mtime") == jobs
    shuffle_times(project.path / "results", ahead=86_400)
    assert project.jobs("-n") == EVERY


@pytest.mark.slow
def test_a_result_can_be_asked_for_by_its_path_and_forcing_runs_what_follows(project):
    (project.path / "results/small/scored/survey.parquet").unlink()
    assert project.jobs("-n", "results/small/figures") == set()
    assert project.jobs("-n", "results/small/scored/survey.parquet") == {"apply small"}
    assert project.jobs("-n", "--forcerun", "evaluate") == LATER


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"apply_to": {"survey": {"data": "survey.parquet", "keep": ["idd"]}}}, "no column 'idd'"),
        ({"apply_to": {"survey": {"data": "results/small/scored/survey.parquet"}}}, "overwrite its own input"),
        ({"features": ["g-r", "u-gg"]}, "no column 'gg'"),
        ({"where": "r <"}, "not a condition"),
        ({"positive": "varable"}, "never occurs"),
        ({"relabel": {"star": "variable"}}, "only one class"),
    ],
)
def test_a_mistake_stops_the_run_before_any_job(project, change, message):
    before = results(project)
    project.study.update(change)
    output = project.run(ok=False).stdout
    assert output.count(message) == 1 and not jobs_in(output) and "Traceback" not in output
    assert results(project) == before and "out of date" in pages(project)[0]


@pytest.mark.slow
def test_earlier_results_outlast_a_failed_job_and_are_marked(project):
    before, good = results(project), project.study["models"]
    project.study["models"] = {"knn": {"n_neighbors": 10**6}}
    output = project.run(ok=False).stdout
    note = project.path / "results/small/OUT_OF_DATE.txt"
    assert results(project) == before and "leaderboard.csv" in note.read_text()
    assert all("out of date" in text for text in (output, *pages(project)))

    project.study["models"] = good
    own = [project.path / "results/small" / name for name in ("figures/mine.png", "model/notes.txt", "model/code/a.py")]
    for file in own:
        file.write_text("mine")
    del good["lda"]
    project.run()
    assert not note.exists() and not any("out of date" in text for text in pages(project))
    assert all(file.read_text() == "mine" for file in own) and not list(
        project.path.glob("results/small/figures/*lda*")
    )
    assert not list(project.path.glob("mlartifacts/**/notes.txt"))

    scored = project.path / "results/small/scored/survey.parquet"
    before = scored.read_bytes()
    (project.path / "late.csv").write_text(survey(6000).to_csv(index=False) + "1,2\n")
    project.study["apply_to"]["survey"]["data"] = "late.csv"
    assert "this row has 2" in project.run(ok=False).stdout
    assert scored.read_bytes() == before and note.read_text().endswith(
        "out of date: report.html, scored/survey.parquet.\n"
    )


@pytest.mark.slow
def test_what_leaves_the_config_is_kept_and_shown_so(project):
    project.run()
    before = results(project)
    del project.study["apply_to"]
    assert "no longer in the config: scored/survey.parquet" in project.run().stdout
    assert "no longer in the config: scored/survey.parquet" in pages(project)[0]
    (project.path / "other.yaml").write_text("studies: {}\n")
    project.run("--configfile", "other.yaml")
    assert "no longer" not in pages(project)[1]  # config.yaml still has the study
    project.config["studies"] = {}
    project.run()
    assert all("no longer in the config" in text for text in pages(project)) and results(project) == before


MODULES = {
    "mine.py": "import parts.base  # a comment\nclass Mine(parts.base.Base): pass\n",
    "parts/__init__.py": "",
    "parts/base.py": (
        "import astroML\nfrom sklearn.naive_bayes import GaussianNB\nfrom . import sharpness\n"
        "class Base(GaussianNB):\n"
        "    def predict_proba(self, X):\n        import split\n"
        "        return super().predict_proba(X * sharpness.FACTOR + split.OFFSET)\n"
    ),
    "parts/sharpness.py": "FACTOR = 1\n",
    "split.py": "OFFSET = 0\n",
}


@pytest.mark.slow
def test_a_users_own_model_scores_reruns_and_travels(tmp_path):
    (folder := tmp_path / "project/parts").mkdir(parents=True)
    project = Project.small(folder.parent)
    for name, text in MODULES.items():
        (project.path / name).write_text(text)
    project.study["models"], surveys = {"own": {"model": "mine.Mine"}}, project.study.pop("apply_to")
    project.run("results/small/model")
    project.study["apply_to"] = surveys
    assert project.jobs(target := "results/small/scored/survey.parquet") == {"apply small"}
    for name in ("parts/sharpness.py", "split.py"):
        (project.path / name).write_text(MODULES[name] + "# an edit\n")
        assert "fit small own" in project.jobs("-n", target)
        (project.path / name).write_text(MODULES[name])

    shutil.copytree(project.path / "results/small/model", "model")
    shutil.copy(project.path / "survey.parquet", "survey.parquet")
    assert "astroml==" in Path("model/requirements.txt").read_text().lower()
    script = """import mlflow, pandas
mlflow.pyfunc.load_model("model").predict(pandas.read_parquet("survey.parquet")).to_parquet("out.parquet")"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert pd.read_parquet("out.parquet")["probability"].equals(pd.read_parquet(project.path / target)["probability"])


@pytest.mark.slow
def test_only_our_own_experiments_follow_a_move(project, tmp_path):
    elsewhere = (tmp_path / "lab/mlartifacts/theirs").as_uri()
    client = project.client()
    run = client.create_run(client.create_experiment("theirs", elsewhere))
    project.run()
    project.assert_tracked()
    assert project.client().get_experiment_by_name("theirs").artifact_location == elsewhere
    assert project.client().get_run(run.info.run_id).info.artifact_uri.startswith(elsewhere)

    (project.path / "stores").mkdir()
    (project.path / "mlflow.db").rename(project.path / "stores/mlflow.db")  # without its artifacts
    project.env["MLFLOW_TRACKING_URI"] = f"sqlite:///{project.path}/stores/mlflow.db"
    project.run()
    assert (
        project.client().get_experiment_by_name("small").artifact_location
        == (project.path / "mlartifacts/small").as_uri()
    )


@pytest.mark.slow
def test_the_default_store_by_another_address_and_a_registry_of_its_own(project):
    from mlflow import MlflowClient

    registry = f"sqlite:///{project.path}/registry.db"
    project.env = {"MLFLOW_TRACKING_URI": f"sqlite:///{project.path}/mlflow.db", "MLFLOW_REGISTRY_URI": registry}
    assert "behind" not in project.run().stdout
    project.assert_tracked()
    assert len(project.runs(view=3)) == len(project.leaderboard()) + 5
    assert MlflowClient(registry, registry).get_model_version_by_alias("small", "champion").source.endswith("/model")
    assert "Nothing to be done" in project.run().stdout


def test_curves_between_distant_cuts_follow_a_random_choice_among_ties():
    study = Study(two_classes(4000, 0.02), models={"baseline": {}, "tree": {"max_depth": 1}})
    results = Results(study.folder)
    (chance,), (stump,) = (results.best(model).roc for model in ("baseline", "tree"))
    points = roc_svg("", [chance]).split('points="')[1].split('"')[0].split()
    x, y = np.array([each.split(",") for each in points], float).T
    rate, completeness = 10 ** (3 * ((x - 60) / 440 - 1)), 1 - (y - 40) / 300
    assert np.interp(-2, np.log10(rate), completeness) == pytest.approx(0.01, abs=0.003)

    lines = {line.get_label().split(":")[0]: line for line in curves.efficiency(results)[0].axes[0].lines}
    (first, every), (wrong, others) = stump["members"], stump["others"]
    halfway = (first + every) / (first + every + wrong + others)
    drawn = np.interp((first + every) / 2 / every, *lines["champion"].get_data()[::-1])
    assert drawn == pytest.approx(halfway, rel=0.05)


def test_trees_score_where_nothing_can_be_cached(tmp_path):
    package = shutil.copytree(ROOT / "scripts/skysieve", "code/skysieve", ignore=shutil.ignore_patterns("__pycache__"))
    # Files stand where the folders would go, since root may write to a read-only one.
    for blocked in (Path(package) / "models/__pycache__", tmp_path / "home"):
        blocked.touch()
    study = Study(two_classes(300), models={"random_forest": {"n_estimators": 3}})
    (table := two_classes(10_000)).to_parquet("t.parquet")
    script = f"""import sys, skysieve
skysieve.load("{study.results}").predict("t.parquet").to_parquet("out.parquet")
assert "code" in skysieve.__file__ and "numba" in sys.modules"""
    env = os.environ | {
        "PYTHONPATH": "code",
        "HOME": str(tmp_path / "home"),
        "XDG_CACHE_HOME": str(tmp_path / "home/x"),
    }
    subprocess.run([sys.executable, "-c", script], env=env, check=True)
    assert pd.read_parquet("out.parquet")["probability"].tolist() == study.score(table)[0]["probability"].to_pylist()


def test_a_whole_number_may_be_written_with_an_exponent():
    table, models = two_classes(300), {"lightgbm": {"n_estimators": "1e1"}}
    written = Study(table, split={"seed": "1e3"}, cv_folds=3.0, models=models).board
    plain = Study(table, split={"seed": 1000}, cv_folds=3, models={"lightgbm": {"n_estimators": 10}}).board
    assert written.drop(columns="fit_seconds").equals(plain.drop(columns="fit_seconds"))


@pytest.mark.slow
def test_a_served_model_sends_json(built, tmp_path):
    command = ["mlflow", "models", "serve", "--env-manager", "local", "-m", built.path / "results/small/model"]
    rows = survey(2)[list("ugriz")].to_dict("records")
    rows[1] = dict.fromkeys(rows[1], -9999.0)
    with serving(command, port := free_port(), tmp_path, tmp_path / "server.log"):
        body, headers = json.dumps({"dataframe_records": rows}).encode(), {"Content-Type": "application/json"}
        text = urllib.request.urlopen(
            urllib.request.Request(f"http://127.0.0.1:{port}/invocations", body, headers)
        ).read()
    good, bad = json.loads(text, parse_constant=pytest.fail)["predictions"]
    assert good["reason"] is None and 0 < good["probability"] < 1
    assert (bad["reason"], bad["probability"], bad["selected"]) == ("missing g", None, None)

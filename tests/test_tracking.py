import json
import shutil
import threading
import time
from pathlib import Path
from urllib.request import url2pathname

import psutil
import pytest
from helpers import Project, free_port, jobs_in, kill_tree, serving

import skysieve
from skysieve.core.journal import Journal
from skysieve.tracking import publish, store, view


def named(project, name, view=1):
    (run,) = (run for run in project.runs(view) if run.info.run_name.split(":")[0] == name)
    return run


def test_every_stage_is_logged(built):
    built.assert_tracked()
    run = named(built, "knn n_neighbors=9 n_features=4")
    row = built.leaderboard().set_index("params").loc['{"n_neighbors": 9}']
    assert run.data.params.items() >= {"model": "knn", "n_neighbors": "9", "n_features": "4"}.items()
    for metric in ("completeness", "contamination", "roc_auc", "cv_average_precision"):
        assert run.data.metrics[metric] == pytest.approx(row[metric])
    assert run.data.metrics["fit_seconds"] > 0 and run.data.tags["data"] == "simulated"
    assert run.data.tags["version.scikit-learn"] and len(run.data.tags["mlflow.source.git.commit"]) >= 40
    assert named(built, "split").data.metrics["rows_used"] == 1500
    assert named(built, "split").data.params["sha256.0"] == named(built, "fetch").data.params["sha256.0"]
    for name, artifact in (("champion", "leaderboard.csv"), ("plot", "roc.pdf"), ("plot", "report.html")):
        assert artifact in [each.path for each in built.client().list_artifacts(named(built, name).info.run_id)]
    scoring = named(built, "apply survey")
    assert scoring.data.metrics["rows"] == 300 and 0 < scoring.data.metrics["expected_contamination"] < 1
    order = [named(built, name).info for name in ("fetch", "split", "lda n_features=4", "champion", "plot")]
    moments = [moment for info in order for moment in (info.start_time, info.end_time)]
    assert moments == sorted(set(moments))
    assert "small: On simulated data: the best of 4 candidates" in built.output


@pytest.mark.slow
def test_the_champion_is_first_and_listed_and_an_empty_sample_has_no_contamination(project):
    project.study["models"]["baseline"] = {}
    project.run()
    client, champion = project.client(), next(run for run in project.runs() if "champion" in run.data.params)
    experiment = client.get_experiment_by_name("small")
    shown = json.loads(experiment.tags[view.TAG])
    order = [shown["orderByKey"] + (" ASC" if shown["orderByAsc"] else " DESC")]
    first = client.search_runs([experiment.experiment_id], shown["searchFilter"], order_by=order)[0]
    assert first.info.run_id == champion.info.run_id and first.data.tags["decision_rule"] == "the answer"
    (model,) = client.search_logged_models([experiment.experiment_id], f"source_run_id = '{first.info.run_id}'")
    assert skysieve.load(url2pathname(model.artifact_location, require_scheme=True)).classes
    metrics = named(project, "baseline n_features=4").data.metrics
    assert metrics["completeness"] == 0 and not [name for name in metrics if "contamination" in name]


def test_superseded_runs_are_kept_and_users_additions_survive(project):
    client, old = project.client(), named(project, "knn n_neighbors=3 n_features=4")
    client.set_tag(old.info.run_id, "mlflow.note.content", "used in the paper")
    mine = client.create_run(old.info.experiment_id, run_name="mine")
    client.set_terminated(mine.info.run_id)
    unchanged = named(project, "lda n_features=4").info.run_id
    project.study["models"]["knn"] = {"n_neighbors": [5]}
    project.run()
    project.assert_tracked()
    assert named(project, "lda n_features=4").info.run_id == unchanged and named(project, "mine")
    assert named(project, "knn n_neighbors=9 n_features=4 (superseded)", view=2).data.tags["state"] == "superseded"
    noted = named(project, "knn n_neighbors=3 n_features=4 (superseded)")
    assert noted.data.tags["mlflow.note.content"] == "used in the paper"
    assert str(client.get_model_version_by_alias("small", "champion").version) == "2"


@pytest.mark.parametrize("fault", ["store deleted", "experiment deleted", "artifacts deleted", "folder moved"])
@pytest.mark.slow
def test_tracking_comes_back_from_the_files(project, fault):
    project.run()
    run = named(project, "lda n_features=4")
    project.client().set_tag(run.info.run_id, "mine", "kept")
    if fault == "store deleted":
        (project.path / "mlflow.db").unlink()
    elif fault == "experiment deleted":
        project.client().delete_experiment(run.info.experiment_id)
    elif fault == "artifacts deleted":
        shutil.rmtree(project.path / "mlartifacts")
    else:
        project.path = project.path.rename(project.path.with_name("moved? 100% here"))
    assert project.jobs() == {"track small"}
    project.assert_tracked()
    assert ("mine" in named(project, "lda n_features=4").data.tags) == (fault != "store deleted")
    assert project.path.as_uri() in project.client().get_model_version_by_alias("small", "champion").source


def test_a_damaged_store_is_reported_and_left_untouched(project):
    path = project.path / "mlflow.db"
    path.write_bytes(damaged := path.read_bytes()[:50_000])
    assert "Tracking is behind: mlflow.db is damaged" in project.run().stdout
    assert path.read_bytes() == damaged


@pytest.mark.slow
def test_a_server_that_is_down_or_goes_down_is_caught_up_with(project, tmp_path):
    port, home = free_port(), tmp_path / "server"
    home.mkdir()
    project.env["MLFLOW_TRACKING_URI"] = f"http://ada:hunter2@127.0.0.1:{port}"
    output = project.run().stdout
    assert "Tracking is behind: http://127.0.0.1" in output
    command = ["mlflow", "server", "--workers", "1", "--backend-store-uri", "sqlite:///server.db"]
    with serving(command, port, home, tmp_path / "server.log") as server:

        def kill_at_first_artifact():
            while server.poll() is None and not any(home.glob("mlartifacts/*/*/artifacts/*")):
                time.sleep(0.005)
            kill_tree(server)

        threading.Thread(target=kill_at_first_artifact, daemon=True).start()
        output += (second := project.run().stdout)
    assert "Tracking is behind" in second
    with serving(command, port, home, tmp_path / "server.log"):
        output += (third := project.run().stdout)
        assert "behind" not in third and jobs_in(third) == {"track small"}
        project.assert_tracked()
    assert "hunter2" not in output
    assert not [file for file in project.path.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]


def test_paging_and_a_colleagues_runs(monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{Path.cwd()}/shared.db")
    client = store.open_store()
    search = client.search_runs
    monkeypatch.setattr(client, "search_runs", lambda *a, **k: search(*a, **k, max_results=2))
    journal = Journal("fit-a", "fit", {}, "")
    for n in range(5):
        journal.log(str(n), metrics={"class.a@b": 1, "class.a=b": 2})
    for origin in ("ada", "ada", "grace"):
        publisher = publish.Publisher(client, "s", True, [origin])
        publisher.publish([journal], whole=True)
    runs = search([publisher.experiment])
    assert len(runs) == 10 and sorted(runs[0].data.metrics.values()) == [1, 2]


@pytest.mark.slow
def test_one_core_and_eight_give_the_same_leaderboard(built, tmp_path):
    project = Project.small(tmp_path)
    project.run("--cores", "1")
    assert project.leaderboard().equals(built.leaderboard())


WAITING = """import pathlib, time
from sklearn.naive_bayes import GaussianNB
class Waits(GaussianNB):
    def fit(self, X, y):
        while not pathlib.Path("go").exists():
            time.sleep(0.1)
        raise MemoryError("as planned")
"""


def fits_in_store(project):
    if not (project.path / "mlflow.db").exists() or not project.client().get_experiment_by_name("small"):
        return set()
    return {run.info.run_name for run in project.runs() if run.info.status == "FINISHED" and "model" in run.data.tags}


@pytest.mark.parametrize("ending", ["a job fails", "snakemake is killed"])
@pytest.mark.slow
def test_runs_appear_while_other_jobs_go_on_and_nothing_is_left_running(tmp_path, ending):
    (folder := tmp_path / "project").mkdir()
    project = Project.small(folder)
    (folder / "waiting.py").write_text(WAITING)
    project.study["models"] = {"lda": {}, "slow": {"model": "waiting.Waits"}}
    process = project.start("--set-threads", "fit=1")
    try:
        for _ in range(300):
            if process.poll() is not None or fits_in_store(project):
                break
            time.sleep(0.3)
        assert process.poll() is None and fits_in_store(project) == {"lda n_features=4"}
        children = psutil.Process(process.pid).children(recursive=True)
        (follower,) = (each for each in children if "skysieve.tracking.follower" in each.cmdline())
        if ending == "snakemake is killed":
            process.kill()
    finally:
        (folder / "go").touch()
    assert process.communicate(timeout=60) and process.returncode
    if ending == "snakemake is killed":
        # It has closed the output that it shares, but the kernel marks it dead only a moment after that.
        psutil.wait_procs([follower], timeout=2)
    assert not follower.is_running() or follower.status() == psutil.STATUS_ZOMBIE


@pytest.mark.slow
def test_a_job_that_ends_just_before_a_failure_is_published(project):
    project.study["models"] = {"knn": {"n_neighbors": 10**6}}
    project.run(ok=False)
    failed = named(project, "knn n_neighbors=1000000 n_features=4")
    assert failed.info.status == "FAILED" and "n_neighbors" in failed.data.tags["failure"]

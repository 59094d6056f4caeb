"""Ways to run a study: stage by stage in this process, or through Snakemake."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow.parquet as pq
import pytest
import yaml

import skysieve
from skysieve.catalogues.simulate import simulated_survey
from skysieve.config.specs import Files
from skysieve.config.studies import resolve
from skysieve.core.addresses import hand_on
from skysieve.stages.apply import apply
from skysieve.stages.evaluate import evaluate
from skysieve.stages.fetch import download_all, fetch
from skysieve.stages.fit import fit
from skysieve.stages.join import join
from skysieve.stages.match import match
from skysieve.stages.plot import plot
from skysieve.stages.report import write_report
from skysieve.stages.split import prepare, split
from skysieve.workflow.jobs import StudyJobs

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
COLOURS = ["g-r", "u-g", "r-i", "i-z"]


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"needs ../shared/{name}")
    return SHARED / name


def survey(rows=3000, seed=0):
    return pd.DataFrame(simulated_survey(rows, seed))


def two_classes(rows, share=0.3, gap=2.0, seed=0):
    """Simulated. The class `y` moves `a` by `gap`, and `b` is noise."""
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < share).astype(int)
    return pd.DataFrame({"id": range(rows), "a": rng.normal(gap * y), "b": rng.normal(size=rows), "y": y}).round(4)


def study_spec(**study):
    defaults = {"data": "stars.csv", "target": "class", "features": COLOURS}
    return resolve({"studies": {"study": defaults | study}})[1]["study"]


def dataset(**study):
    jobs = StudyJobs("study", study_spec(**study))
    return prepare(jobs.split.spec, Files(data=jobs.fetch.spec.data, test_data=jobs.fetch.spec.test_data))


def run_jobs(jobs, folder, workers=1):
    stages = {"download": lambda spec, _: download_all(spec, []), "match": match, "join": join}
    for (rule, _), job in jobs.items():
        stages.get(rule, partial(apply, workers=workers))(job.spec, folder)


def run_stages(name="study", data_dirs=(), **study):
    """Fetch to evaluate. Returns the folder, the summary and the leaderboard."""
    jobs = StudyJobs(name, study_spec(**study))
    folder = jobs.folder
    shutil.rmtree(folder.work, ignore_errors=True)
    hand_on(jobs.keys.addresses)
    fetch(jobs.fetch.spec, data_dirs, folder.fetched)
    run_jobs(jobs.gathering.jobs, folder)
    split(jobs.split.spec, folder.dataset)
    for part, job in jobs.fits.items():
        fit(job.spec, folder.dataset, folder.fit(part), 1)
    evaluate(jobs.evaluate.spec, folder)
    return folder, json.loads(folder.summary.read_text()), pd.read_csv(folder.leaderboard)


class Study:
    """
    A config in and the documented result files out, as with Snakemake but in this process, which is 50 times
    quicker. A frame may stand for a file. By default it is `lda` on the columns of `two_classes`.
    """

    def __init__(self, data, **config):
        self.config = {"data": _saved(data), "target": "y", "features": ["a", "b"], "models": ["lda"]} | config
        self.folder, self.summary, self.board = run_stages(**self.config)
        self.results = self.folder.root

    def model(self):
        return skysieve.load(self.results)

    def report(self, *surveys):
        plot(self.folder, 2)
        write_report(self.folder, surveys)
        return self.folder.report

    def score(self, data, workers=1, **survey):
        """The scored table, if it is Parquet, and its account."""
        jobs = StudyJobs("study", study_spec(**self.config, apply_to={"v": {"data": _saved(data)} | survey}))
        hand_on(jobs.keys.addresses)
        run_jobs(jobs.survey("v").jobs, self.folder, workers)
        out = jobs.scored("v")
        return pq.read_table(out) if out.suffix == ".parquet" else out, json.loads(Path(f"{out}.json").read_text())


def _saved(data):
    if not isinstance(data, pd.DataFrame):
        return data
    data.to_parquet(name := f"table{time.time_ns()}.parquet")
    return name


class Project:
    """A working folder with a config.yaml."""

    def __init__(self, path, config, workflow=ROOT):
        self.path, self.config, self.workflow, self.env = Path(path), config, workflow, {}
        self.quiet = False  # Snakemake's own log lists the jobs

    @classmethod
    def small(cls, path):
        survey(1500).to_csv(path / "stars.csv", index=False)
        survey(300, seed=1).drop(columns="class").to_parquet(path / "survey.parquet")
        study = {
            "data": "stars.csv",
            "target": "class",
            "features": COLOURS,
            "simulated": True,
            "cv_folds": 3,
        }
        study["models"] = {"lda": {}, "knn": {"n_neighbors": [3, 9]}, "ensemble": {}}
        study["apply_to"] = {"survey": {"data": "survey.parquet", "keep": ["id"]}}
        return cls(path, {"studies": {"small": study}})

    @property
    def study(self):
        return self.config["studies"]["small"]

    def copy(self, path):
        shutil.copytree(self.path, path)
        return Project(path, json.loads(json.dumps(self.config)), self.workflow)

    def start(self, *arguments, **options):
        (self.path / "config.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        command = [
            sys.executable,
            "-m",
            "snakemake",
            "-s",
            self.workflow / "Snakefile",
            "--cores",
            "2",
            *arguments,
        ]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        env = os.environ | {"SKYSIEVE_VERBOSE": "" if self.quiet else "1"} | self.env
        return subprocess.Popen(command, cwd=self.path, env=env, **streams, **options)

    def run(self, *arguments, ok=True, **options):
        process = self.start(*arguments, **options)
        output = process.communicate(timeout=900)[0]
        assert (process.returncode == 0) == ok, output
        return subprocess.CompletedProcess(process.args, process.returncode, output)

    def jobs(self, *arguments):
        return jobs_in(self.run(*arguments).stdout)

    def leaderboard(self, study="small"):
        return pd.read_csv(self.path / "results" / study / "leaderboard.csv").drop(columns="fit_seconds")

    def client(self):
        from mlflow import MlflowClient

        # MLflow keeps a connection for each address, which would outlive a store that a test replaces.
        link = self.path.parent / f"link{time.time_ns()}"
        link.symlink_to(self.path)
        uri = self.env.get("MLFLOW_TRACKING_URI") or f"sqlite:///{link}/mlflow.db"
        return MlflowClient(uri, uri)

    def runs(self, view=1, study="small"):
        client = self.client()
        return list(client.search_runs([client.get_experiment_by_name(study).experiment_id], run_view_type=view))

    def assert_tracked(self):
        """Each current candidate once, finished, with its curve."""
        runs, client = self.runs(), self.client()
        assert {run.info.status for run in self.runs(view=3)} <= {"FINISHED", "KILLED"}
        current = [run for run in runs if run.data.tags.get("state") == "current"]
        fits = [run for run in current if run.data.tags["stage"] == "fit"]
        assert len(fits) == len({run.info.run_name for run in fits}) == len(self.leaderboard())
        assert len(current) == len(fits) + 4 + len(self.study.get("apply_to", ()))
        assert all([each.path for each in client.list_artifacts(run.info.run_id)] == ["roc.svg"] for run in fits)


def jobs_in(output):
    """The jobs in Snakemake's output, as "rule study" or "fit study model". Targets are left out."""
    found = re.findall(r"rule (\w+):\n(?:    .*\n)*?    wildcards: study=([^,\n]+)(?:, part=(.*))?", output)
    return {" ".join(filter(None, each)) for each in found}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        for each in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


@contextmanager
def serving(command, port, cwd, log):
    """An MLflow server on loopback, stopped by its process id."""
    env = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
    with log.open("w") as stream:
        command = [Path(sys.executable).with_name(command[0]), *command[1:], "--port", str(port)]
        process = subprocess.Popen(command, cwd=cwd, env=env, stdout=stream, stderr=stream)
    try:
        for _ in range(400):
            with suppress(OSError):
                urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5)
                break
            assert process.poll() is None, log.read_text()
            time.sleep(0.2)
        yield process
    finally:
        kill_tree(process)

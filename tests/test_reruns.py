"""Each edit, and the exact jobs that follow. The workflow is a copy, so that its code can be edited."""

import copy
import os
import re
import shutil
from contextlib import contextmanager

import pytest
from helpers import ROOT, Project, survey

LATER = {f"{rule} small" for rule in ("evaluate", "plot", "report", "apply", "track")}
FITS = {"fit small lda", "fit small knn"}
SURVEY = {f"{rule} small" for rule in ("apply", "report", "track")}
OTHER = {f"{rule} other" for rule in ("evaluate", "plot", "report", "track")} | {"fit other lda"}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    workflow = tmp_path_factory.mktemp("workflow")
    for name in ("scripts", "rules", "envs", "resources", "profiles"):
        shutil.copytree(ROOT / name, workflow / name)
    shutil.copy(ROOT / "Snakefile", workflow)
    project = Project.small(tmp_path_factory.mktemp("project"))
    survey(600, seed=5).to_csv(project.path / "other.csv", index=False)
    other = {"data": "other.csv", "models": ["lda"], "apply_to": {}, "cv_folds": 0}
    project.config["studies"]["other"] = project.study | other
    project.workflow = workflow
    project.run()
    return project


@pytest.fixture
def project(base):
    return Project(base.path, copy.deepcopy(base.config), base.workflow)


@contextmanager
def edited(path, change):
    before, status = path.read_text(), path.stat()
    path.write_text(change(before))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))  # content alone must be enough
    try:
        yield
    finally:
        path.write_text(before)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.slow
def test_a_fit_that_reruns_alone_gets_the_cores(project):
    project.study["models"]["tree"] = {"max_depth": [2, 3, 4, 5]}
    project.study["models"]["knn"]["n_features"] = [1, 2, 3, 4]
    threads = r"wildcards: study=small, part=tree\n(?:    .*\n)*?    threads: 2"
    assert not re.search(threads, project.run("-n").stdout)
    del project.study["models"]["knn"]["n_features"]
    assert re.search(threads, project.run("-n").stdout)


def test_nothing_reruns_without_a_real_change(project):
    assert "Nothing to be done" in project.run().stdout
    project.config["studies"]["small"] = dict(reversed(project.study.items()))
    project.study["models"] = dict(reversed(project.study["models"].items()))
    (project.path / "stars.csv").touch()
    project.start("--version").wait()
    (project.path / "commented.yaml").write_text("# a comment\n" + (project.path / "config.yaml").read_text())
    assert project.jobs("--cores", "8", "--configfile", "commented.yaml") == set()


@pytest.mark.parametrize(
    ("change", "jobs"),
    [
        (
            {"models": {"lda": {}, "knn": {"n_neighbors": [3, 9, 15]}, "ensemble": {}}},
            {"fit small knn"} | LATER,
        ),
        ({"operating_point": {"max_contamination": 0.3}}, LATER),
        ({"select_by": "f1"}, LATER),
        ({"apply_to": {"survey": {"data": "survey.parquet", "keep": ["id", "r"]}}}, SURVEY),
        ({"features": ["u-g", "g-r", "r-i", "i-z"]}, {"split small"} | FITS | LATER),
    ],
)
def test_config_edits(project, change, jobs):
    project.study.update(change)
    assert project.jobs("-n") == jobs


@pytest.mark.parametrize(
    ("file", "jobs"),
    [
        (
            "report/figures/curves.py",
            {f"{rule} {study}" for rule in ("plot", "report", "track") for study in ("small", "other")},
        ),
        (
            "report/report.html.j2",
            {f"{rule} {study}" for rule in ("report", "track") for study in ("small", "other")},
        ),
        ("tracking/publish.py", {"track small", "track other"}),
        ("stages/apply.py", SURVEY),
        ("tasks/two_classes.py", {"split small", "split other"} | FITS | LATER | OTHER),
        ("models/svm.py", FITS | LATER | OTHER),
        ("models/sweeps.py", FITS | LATER | OTHER),
    ],
)
@pytest.mark.slow
def test_code_edits(project, file, jobs):
    with edited(project.workflow / "scripts/skysieve" / file, lambda text: text + "\n# an edit\n"):
        assert project.jobs("-n") == jobs


def test_a_new_scikit_learn_reruns_the_fits(project, tmp_path):
    (info := tmp_path / "scikit_learn-9.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: scikit-learn\nVersion: 9.0\n")
    project.env["PYTHONPATH"] = str(tmp_path)
    assert project.jobs("-n") == FITS | LATER | OTHER


def test_a_catalogues_content_reruns_its_study_alone(project):
    with edited(project.path / "other.csv", lambda text: text.replace("star", "STAR")):
        assert project.jobs("-n") == {"fetch other", "split other"} | OTHER


@pytest.mark.slow
def test_a_grid_spread_over_jobs_gives_the_same_results(built, tmp_path):
    project = built.copy(tmp_path / "project")
    project.study["models"]["knn"] = {
        "n_neighbors": [3, 9],
        "weights": ["uniform", "distance"],
        "n_features": [2, 4],
    }
    assert project.jobs() == {"fit small knn"} | LATER
    whole = project.leaderboard()
    project.study["models"]["knn"]["jobs"] = 3
    assert project.jobs() == {f"fit small knn+{part}" for part in range(3)} | LATER
    assert project.leaderboard().equals(whole)
    project.assert_tracked()

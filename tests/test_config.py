import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from helpers import Project, study_spec, survey

from skysieve.config.file import read_config
from skysieve.config.studies import resolve
from skysieve.core.errors import SieveError
from skysieve.workflow.jobs import StudyJobs
from skysieve.workflow.preflight import check_names


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"feature": ["g"]}, "Unknown key 'feature' in studies.study. Did you mean 'features'"),
        ({"split": {"Seed": 1}}, "Did you mean 'seed'"),
        ({"models": {"random_forrest": {}}}, "Did you mean 'random_forest'"),
        ({"models": {"knn": {"scale": "white"}}}, "Did you mean 'whiten'"),
        ({"models": {"lda": {}}, "task": "regression"}, "cannot do regression"),
        ({"models": {"ensemble": {}}}, "blends other models"),
        (
            {"models": {"tree": {key: list(range(100)) for key in "abcd"}}},
            "100,000,000 candidates, and the limit",
        ),
        ({"features": [f"f{n}" for n in range(1001)]}, "the limit is 1,000"),
        ({"features": "g-r"}, "must be a list"),
        ({"n_features": [5]}, "there are 4 features"),
        ({"select_by": "rms"}, "select_by cannot be 'rms'"),
        ({"cv_folds": 0, "apply_to": {"a": {"data": "b"}}}, "need a champion"),
        ({"apply_to": {"../a": {"data": "b"}}}, "not a safe folder name"),
        ({"task": "regresion"}, "Did you mean 'regression'"),
        ({"cv_folds": "five"}, "studies.study.cv_folds must be a whole number, not 'five'"),
        ({"split": {"test_fraction": 2}}, "split.test_fraction should be less than 1, but is 2"),
        ({"missing": {"g": 99}}, "missing.g must be a list"),
        ({"data": {"pth": "a.csv"}}, "Unknown key 'pth'.*Did you mean 'path'"),
        ({"apply_to": {"v": {"data": "b", "kep": []}}}, "Unknown key 'kep' in studies.study.apply_to.v. .*'keep'"),
        ({"apply_to": {"v": {"data": "b", "format": "fit"}}}, "Did you mean 'fits'"),
        ({"apply_to": {"v": {}}}, "In studies.study.apply_to.v, the key 'data' is required"),
        ({"operating_point": {"max_contamination": 0.1, "min_completeness": 0.5}}, "only one of"),
        ({"data": "https://example.org/a.csv"}, "needs its checksum"),
    ],
)
def test_a_bad_config_names_its_cause(study, message):
    with pytest.raises(SieveError, match=message):
        check_names({"study": study_spec(**study)})


@pytest.mark.parametrize("name", ["../up", "a b", ".hidden", "a/b", "$(x)", "-n", "all"])
def test_a_study_name_must_be_safe(name):
    with pytest.raises(SieveError, match="safe folder name|name of a rule"):
        resolve({"studies": {name: {"data": "a", "target": "b", "features": ["c"]}}})


def test_a_repeated_key_is_refused():
    Path("config.yaml").write_text("studies:\n  a: {}\n  a: {}\n")
    with pytest.raises(SieveError, match="'a' is repeated on line 3"):
        read_config(Path("config.yaml"))


def test_numbers_that_arrive_as_text_are_numbers():
    spec = study_spec(cv_folds="3", positive="007", models=yaml.safe_load("logistic: {C: [1e-3, '10']}"))
    assert (spec.keys.cv_folds, spec.keys.positive) == (3, ["007"])
    assert spec.grids["logistic"].axes == {"C": [0.001, 10]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"models": {"lda": {}, "knn": {"n_neighbours": [1]}}}, "Did you mean 'n_neighbors'?"),
        ({"models": {"lightgbm": {"num_leafs": 3}}}, "Did you mean 'num_leaves'?"),
        ({"data": "star.csv"}, "There is no file 'star.csv'. Did you mean 'stars.csv'?"),
        ({"target": "clas"}, "Did you mean 'class'?"),
    ],
)
def test_the_run_stops_before_any_fit_with_one_message(change, message, tmp_path):
    project = Project.small(tmp_path)
    project.study.update(change)
    output = project.run(ok=False).stdout
    assert output.count(message) == 1 and "Traceback" not in output
    assert not list(tmp_path.glob("results/*/logs/fit*"))


def test_configfile_builds_its_own_studies_from_anywhere(tmp_path):
    project = Project.small(tmp_path)
    other = json.dumps({"studies": {"my-study": project.study}})
    Path("my.yaml").write_bytes(("\ufeff" + yaml.safe_dump(json.loads(other)).replace("\n", "\r\n")).encode())
    assert {job.split()[1] for job in project.jobs("-n", "--configfile", "my.yaml")} == {"my-study"}
    assert "fit my-study knn" in project.jobs("-n", "my-study", "--directory", tmp_path, "--configfile", "my.yaml")


def test_a_spec_reaches_its_job_as_it_was_written():
    survey(100).to_csv("stars.csv", index=False)
    keys = {"missing": [float("inf"), "-9", 0], "relabel": {2: None, True: "007"}, "positive": [False, 1.5]}
    jobs = StudyJobs("study", study_spec(models={"logistic": {"C": float("inf"), "tol": "1e-3"}}, **keys))
    for job in (jobs.fetch, jobs.split, jobs.fits["logistic"], jobs.evaluate):
        assert type(job.spec).model_validate_json(job.text).model_dump() == job.spec.model_dump()


def test_the_plan_needs_only_what_snakemake_has():
    script = "import sys, skysieve.workflow.closing, skysieve.workflow.sizing; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    assert "pydantic" in loaded and not {"numpy", "pyarrow", "sklearn", "mlflow"} & set(loaded)

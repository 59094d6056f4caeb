"""After each fault, the same command finishes with the results of an undisturbed run."""

import os
import random
import resource
import signal
import time

import pytest
from helpers import Project, jobs_in


@pytest.fixture
def fresh(tmp_path):
    (tmp_path / "project").mkdir()
    return Project.small(tmp_path / "project")


def interrupt(project, moment, delay, how):
    """Signal the whole run once a file matching `moment` exists. Returns the run's output."""
    process = project.start(start_new_session=True)
    while process.poll() is None and not any(project.path.glob(moment)):
        time.sleep(0.005)
    time.sleep(delay)
    assert process.poll() is None, process.stdout.read()
    os.killpg(process.pid, how)
    return process.communicate(timeout=60)[0]


def assert_recovers(project, built):
    output = project.run().stdout
    assert project.leaderboard().equals(built.leaderboard()) and "behind" not in output
    scored = "results/small/scored/survey.parquet"
    assert (project.path / scored).read_bytes() == (built.path / scored).read_bytes()
    project.assert_tracked()
    return output


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.slow
def test_sigkill_in_every_phase(fresh, built, seed):
    rng, outputs = random.Random(seed), []
    moments = [
        "results/*/work/fit/*",
        "results/*/work/evaluate",
        "mlflow.db*",
        "mlartifacts/*/*/artifacts/roc.svg",
    ]
    for moment in moments:
        outputs.append(interrupt(fresh, moment, rng.uniform(0, 0.04), signal.SIGKILL))
    outputs.append(assert_recovers(fresh, built))
    assert "".join(outputs).count("(Rule: fit)") <= 2
    assert not [job for output in outputs[2:] for job in jobs_in(output) if job.startswith("fit")]


@pytest.mark.slow
def test_ctrl_c(fresh, built):
    assert "Traceback" not in interrupt(fresh, "results/*/work/fit/*", 0, signal.SIGINT)
    # As a fit is published, the next job is starting, and Python itself may be caught before any code of ours.
    assert "tracking/" not in interrupt(fresh, "mlartifacts/*/*/artifacts/roc.svg", 0, signal.SIGINT)
    assert_recovers(fresh, built)


@pytest.mark.slow
def test_a_write_that_fails(fresh, built):
    def limit(size):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    output = fresh.run(ok=False, preexec_fn=limit(60_000)).stdout
    assert "File too large" in output and "run the same command again" in output and "Traceback" not in output
    assert_recovers(fresh, built)

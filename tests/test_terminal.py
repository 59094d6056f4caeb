"""What `skysieve run` says, and its locks."""

import fcntl
import os
import pty
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import yaml
from helpers import kill_tree, two_classes

COMMAND = [Path(sys.executable).with_name("skysieve"), "run"]
OWN_MODELS = """import os, pathlib, time
from sklearn.naive_bayes import GaussianNB

class Killed(GaussianNB):
    def fit(self, X, y):
        os.kill(os.getpid(), 9)

class Waiting(GaussianNB):
    def fit(self, X, y):
        pathlib.Path("fitting").write_text(str(os.getpid()))
        while not pathlib.Path("go").exists():
            time.sleep(0.05)
        return super().fit(X, y)
"""


def configure(**keys):
    two_classes(400).to_csv("stars.csv", index=False)
    Path("mine.py").write_text(OWN_MODELS)
    study = {"data": "stars.csv", "target": "y", "features": ["a", "b"], "models": ["lda", "qda"], "cv_folds": 2}
    Path("config.yaml").write_text(yaml.safe_dump({"studies": {"s": study | keys}}))


def run(*arguments, ok=True):
    done = subprocess.run([*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert (done.returncode == 0) == ok, done.stdout
    return done.stdout.decode()


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 120, 0, 0))
    process, shown = subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs), b""
    os.close(theirs)
    with suppress(OSError):
        while more := os.read(ours, 4096):
            shown += more
    assert process.wait() == 0, shown
    return shown.decode()


@pytest.mark.slow
def test_a_pipe_gets_a_few_plain_lines_and_a_terminal_a_bar():
    configure(apply_to={"v": {"data": "stars.csv"}})
    output = run()
    assert len(output.splitlines()) <= 25 and not {"\r", "\x1b"} & set(output) and "rule" not in output
    best = yaml.safe_load(Path("results/s/summary.json").read_text())
    score = best["champion"]["cv"]["average_precision"]
    assert f"s leader: {score:.4f} average precision, {best['champion']['name']}" in output and best["answer"] in output
    assert run().startswith("Nothing to be done")

    configure(models=["lda", "qda", "gaussian_nb"])
    assert "rule fit:" in run("-n")
    shown = on_a_terminal()
    assert "jobs |█" in shown and "s leader:" in shown and "The best of 3" in shown and shown.count("\n") <= 25
    assert "localrule report:" in run("--verbose", "--forcerun", "report")


@pytest.mark.parametrize(
    ("keys", "arguments", "cause"),
    [
        ({"target": "yy"}, [], "Did you mean 'y'?"),
        ({"models": {"knn": {"weights": "none"}}}, [], "No candidate could be fitted"),
        ({"models": ["mine.Killed"]}, [], "stopped without a message (results/s/logs/fit-mine.Killed.log)"),
        ({}, ["--colour"], "unrecognized arguments: --colour"),
        ({}, ["t"], "There is no study 't'"),
    ],
)
@pytest.mark.slow
def test_a_mistake_gets_its_cause_alone(keys, arguments, cause):
    configure(**keys)
    lines = [line for line in run("--cores", "1", *arguments, ok=False).splitlines() if "jobs done" not in line]
    assert len(list(filter(None, lines))) == 1 and cause in "".join(lines), lines


def test_with_nothing_to_go_on_it_says_how_to_start():
    assert "skysieve init" in run("--cores", "2", ok=False) and not os.listdir()
    assert len(run("--help").splitlines()) < 20


@pytest.mark.slow
def test_a_lock_is_cleared_only_when_the_run_and_its_jobs_are_dead():
    configure(models=["mine.Waiting"], cv_folds=0)
    first = subprocess.Popen(COMMAND, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while not (Path("fitting").exists() and Path("fitting").read_text()):
            assert first.poll() is None
            time.sleep(0.05)
        job = psutil.Process(int(Path("fitting").read_text()))
        assert "cannot be locked" in run(ok=False)
        first.kill()
        first.wait()
        assert job.is_running() and "cannot be locked" in run(ok=False)
    finally:
        Path("go").touch()
        kill_tree(first)
    while job.is_running() and job.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.05)
    assert "1 candidates were measured" in run()

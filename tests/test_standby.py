"""A job that is handed over to the standby must behave as if it ran by itself."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from skysieve.core.standby import STANDBY
from skysieve.workflow.preloading import Standby

SCRIPT = """
import os, sys, time
from skysieve.core.standby import hand_over

hand_over(sys.argv[1])
print(os.getpid(), "colorsys" in sys.modules, os.environ["WORD"], os.path.basename(os.getcwd()), flush=True)
exec(input())
"""


def start(kind="fit"):
    Path("own").mkdir(exist_ok=True)
    Path("own/script.py").write_text(SCRIPT)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command, env = [sys.executable, "script.py", kind], os.environ | {"WORD": "late"}
    caller = subprocess.Popen(command, cwd="own", env=env, text=True, **streams)
    worker, *said = caller.stdout.readline().split()
    return caller, int(worker), said


@pytest.fixture
def standby():
    (started := Standby()).expect({"fit": ["no_such_module", "colorsys"]})
    folder = Path(os.environ[STANDBY])
    assert folder.stat().st_mode & 0o077 == 0  # no other user may call
    yield
    started.close()
    assert not folder.exists() and STANDBY not in os.environ


@pytest.mark.parametrize(
    ("ending", "status"), [("pass", 0), ("os._exit(3)", 3), ("1 / 0", 1), ("os.kill(os.getpid(), 9)", -9)]
)
def test_the_fork_has_the_callers_streams_folder_environment_and_status(standby, ending, status):
    caller, worker, said = start()
    errors = caller.communicate(ending)[1]
    assert worker != caller.pid and said == ["True", "late", "own"]
    assert caller.returncode == status and ("ZeroDivisionError" in errors) == (status == 1)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_the_fork_ends_with_its_caller(standby, how):
    caller, worker, _ = start()
    print("time.sleep(100)", file=caller.stdin, flush=True)
    caller.send_signal(how)
    assert caller.communicate(timeout=30) == ("", "")  # the streams close only when the fork has gone
    while psutil.pid_exists(worker):
        time.sleep(0.01)


def test_a_job_that_no_standby_expects_runs_by_itself(standby):
    caller, worker, said = start("plot")
    caller.communicate("pass")
    assert (worker, said[0], caller.returncode) == (caller.pid, "False", 0)


def test_so_does_one_whose_socket_cannot_be_made(tmp_path, monkeypatch):
    (deep := tmp_path / ("long" * 30)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    Standby().expect({"fit": ["colorsys"]})
    caller, worker, _ = start()
    caller.communicate("pass")
    assert (worker, caller.returncode) == (caller.pid, 0) and not any(deep.iterdir())


def test_one_that_is_never_needed_goes_and_leaves_nothing():
    folder = Path((unused := Standby()).folder)
    unused.close()
    assert not folder.exists()

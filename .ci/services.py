"""Servers for the checks in this folder. Each runs on loopback, in a scratch folder, until its stack is closed."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from helpers import free_port, kill_tree


def start(stack, home, *command, **options):
    log = stack.enter_context((home / f"{Path(command[0]).name}.log").open("w"))
    process = subprocess.Popen(command, cwd=home, stdout=log, stderr=log, **options)
    stack.callback(kill_tree, process)


def wait_for(ready, what):
    for _ in range(150):
        if ready():
            return
        time.sleep(0.2)
    sys.exit(f"{what} did not start.")


def start_postgres(stack, home):
    programs, data, port = max(Path("/usr/lib/postgresql").glob("*/bin")), home / "postgres", str(free_port())
    data.mkdir()
    shutil.chown(data, "postgres")
    subprocess.run(
        [programs / "initdb", "-A", "trust", "-E", "UTF8", "--no-locale", data],
        user="postgres",
        cwd=home,
        check=True,
        capture_output=True,
    )
    start(stack, home, programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", data, user="postgres")
    wait_for(lambda: not subprocess.call([programs / "pg_isready", "-qh", "127.0.0.1", "-p", port]), "PostgreSQL")
    return port

"""Run the workflow from Python, and pass on its progress."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from skysieve.core.errors import ERROR, SieveError
from skysieve.core.layout import Folder
from skysieve.notebook.inputs import default_name, write_config
from skysieve.notebook.result import Result


def _follow(process: subprocess.Popen[str], progress: bool) -> str:
    """Returns all that it said. The closing lines come after the first empty one."""
    said, is_closing = "", False
    for line in process.stdout or ():
        said += line
        is_closing |= not line.strip() or line.startswith(ERROR)
        if progress and not is_closing:
            print(line, end="", flush=True)
    return said


def _build(name: str, config: Path, cores: int | str, progress: bool) -> str:
    """In a process of its own: Snakemake needs the event loop and the signals, which Jupyter has."""
    command = [sys.executable, "-P", "-m", "skysieve", "run", name, "--cores", str(cores), "--configfile", str(config)]
    env = os.environ | {"PYTHONIOENCODING": "utf-8", "SKYSIEVE_VERBOSE": "", "MPLBACKEND": "agg"}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as run:
        try:
            said = _follow(run, progress)
        except KeyboardInterrupt:
            run.send_signal(signal.SIGINT)
            run.communicate()
            raise
    if run.returncode:
        raise SieveError(said.partition(ERROR)[2].strip() or said.strip())
    return said


def run(
    table: Any, *, target: str, name: str | None = None, cores: int | str = "all", progress: bool = True, **keys: Any
) -> Result:
    """
    Find the best model for `target`. `table` is anything that `predict` or a config's `data` takes, and the other
    keywords are a study's keys. The results go to results/<name>, and a second call runs only what has changed.
    """
    name = name or default_name(table, target)
    said = _build(name, write_config(name, {"data": table, "target": target} | keys), cores, progress)
    result = Result(Folder(name))
    if progress:  # the result shows the answer itself, but not the surveys' figures, nor that tracking is behind
        print(
            *(line[2:] for line in said.splitlines() if line.startswith("  ") and line[2:] not in repr(result)),
            sep="\n",
        )
    return result

"""Start a run's standby (see core/standby.py), and tell it what the jobs that are due will import."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from functools import cache
from tempfile import mkdtemp
from typing import Any

from skysieve.core.own_code import KNOWN_LIBRARIES
from skysieve.core.standby import STANDBY
from skysieve.tracking.follower import FOLLOWER

# In the order in which a run needs them. A stage imports some of these late, where its work does not always need them.
EVERY_JOB = ["snakemake.iocontainers", "snakemake.logging", "skysieve.config.specs", "skysieve.stages.job"]
MODULES = {
    "fetch": ["skysieve.stages.fetch"],
    "download": ["skysieve.stages.fetch"],
    "match": ["skysieve.stages.match"],
    "split": ["skysieve.stages.split", "pandas"],
    "fit": ["skysieve.stages.fit"],
    FOLLOWER: ["mlflow"],
    "evaluate": ["skysieve.stages.evaluate", "skysieve.stages.unlabelled"],
    "apply": ["skysieve.stages.apply"],
    "join": ["skysieve.stages.join"],
    "plot": ["skysieve.stages.plot", "matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf"],
    "report": ["skysieve.stages.report"],
    "track": ["skysieve.stages.track"],
}
# Imported before the run has set its environment. None may import tqdm, which reads its settings from there.
LIKELY = EVERY_JOB + MODULES["split"] + MODULES["fit"]
START = """
from skysieve.core import parallel, quiet, standby
parallel.calm_collector(); quiet.quieten_mlflow(); standby.one_thread_each()
standby.stand_by({!r}, {!r}, {!r})
"""


def modules_of(due: list[Any]) -> dict[str, list[str]]:
    kinds = {job.rule for job in due}
    # Only `evaluate` shares MLflow with the follower. Without it, the follower imports beside us, and holds up no job.
    kinds |= {FOLLOWER} if "evaluate" in kinds else set()
    found = {kind: EVERY_JOB + modules for kind, modules in MODULES.items() if kind in kinds}
    for model in (job.spec.grid.model for job in due if job.rule == "fit"):
        # A user's own module is left to its job: it may do anything when it is imported.
        paths = (each for each in (model.classifier, model.regressor) if each and each.startswith(KNOWN_LIBRARIES))
        found["fit"] += [path.rpartition(".")[0] for path in paths]
    return {kind: list(dict.fromkeys(modules)) for kind, modules in found.items()}


class Standby:
    """Snakemake's end of it. Where there can be none, each job imports for itself."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[str] | None = None
        if sys.platform != "linux":  # on macOS, a fork may not use the network
            return
        with suppress(OSError), ExitStack() as undoing:  # as when the folder's name is too long for a socket
            self.folder = mkdtemp(prefix="skysieve-")
            undoing.callback(shutil.rmtree, self.folder)
            self.process = self._start()
            undoing.pop_all()

    def _start(self) -> subprocess.Popen[str]:
        """The sockets are made here, so that a job can call before the standby has started."""
        with ExitStack() as ours:
            made = {kind: socket.create_server(f"{self.folder}/{kind}", family=socket.AF_UNIX) for kind in MODULES}
            sockets = {kind: ours.enter_context(each).fileno() for kind, each in made.items()}
            command = [sys.executable, "-P", "-c", START.format(self.folder, sockets, LIKELY)]
            return subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=list(sockets.values()), text=True)

    def expect(self, modules: dict[str, list[str]]) -> None:
        if self.process:
            with suppress(BrokenPipeError):
                print(json.dumps([modules, dict(os.environ)]), file=self.process.stdin, flush=True)
                os.environ[STANDBY] = self.folder

    def close(self) -> None:
        os.environ.pop(STANDBY, None)
        if process := self.process:
            self.process = None
            process.communicate()


the_standby = cache(Standby)  # `skysieve run` may start it before Snakemake

"""Start a run's standby (see core/standby.py), and tell it what the jobs that are due will import."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory

from skysieve.core.own_code import KNOWN_LIBRARIES
from skysieve.core.standby import STANDBY
from skysieve.tracking.follower import FOLLOWER
from skysieve.workflow.job import Job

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
START = """
from skysieve.core import parallel, quiet, standby
parallel.calm_collector(); quiet.quieten_mlflow(); standby.one_thread_each()
standby.serve({!r}, {!r})
"""


def modules_of(due: list[Job]) -> dict[str, list[str]]:
    kinds = {FOLLOWER, *(job.rule for job in due)}
    found = {kind: EVERY_JOB + modules for kind, modules in MODULES.items() if kind in kinds}
    for model in (job.spec.grid.model for job in due if job.rule == "fit"):
        # A user's own module is left to its job: it may do anything when it is imported.
        paths = (each for each in (model.classifier, model.regressor) if each and each.startswith(KNOWN_LIBRARIES))
        found["fit"] += [path.rpartition(".")[0] for path in paths]
    return {kind: list(dict.fromkeys(modules)) for kind, modules in found.items()}


def _start(folder: str, modules: dict[str, list[str]]) -> subprocess.Popen[bytes]:
    """The sockets are made here, so that the first job can call before the standby has started."""
    with ExitStack() as ours:
        kinds = []
        for kind, needed in modules.items():
            listener = ours.enter_context(socket.create_server(os.path.join(folder, kind), family=socket.AF_UNIX))
            kinds.append((listener.fileno(), needed))
        command = [sys.executable, "-P", "-c", START.format(folder, kinds)]
        return subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[number for number, _ in kinds])


@contextmanager
def standing_by(modules: dict[str, list[str]]) -> Iterator[None]:
    with ExitStack() as stack:
        with suppress(OSError):  # as with a temporary folder whose name is too long for a socket
            folder = stack.enter_context(TemporaryDirectory(prefix="skysieve-", ignore_cleanup_errors=True))
            stack.enter_context(_start(folder, modules))
            os.environ[STANDBY] = folder
            stack.callback(os.environ.pop, STANDBY)
        yield

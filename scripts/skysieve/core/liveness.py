"""
Clear the lock of a run that is provably dead. A run and each of its jobs hold a file open under the kernel's lock,
which ends with them however they end. Snakemake's only public way to unlock takes every run's locks, live or dead.
"""

import fcntl
import json
import os
import socket
import uuid
from contextlib import suppress
from pathlib import Path

from skysieve.core.layout import CACHE

RUNS = CACHE / "runs"
LOCKS = Path(".snakemake/locks")
OWN_RUN = "SKYSIEVE_RUN"


def locks() -> dict[str, int]:
    """Snakemake's, with when each was taken."""
    found = {}
    for path in LOCKS.glob("*.lock"):
        with suppress(FileNotFoundError):
            found[path.name] = path.stat().st_mtime_ns
    return found


def hold() -> None:
    """Until this process and its forks have ended."""
    with suppress(KeyError, OSError):
        fcntl.flock(os.open(os.environ[OWN_RUN], os.O_RDONLY), fcntl.LOCK_SH)


def announce(before: dict[str, int]) -> None:
    """Claim the locks that are new since `before`. Only for a run whose jobs are all on this machine."""
    own = dict(locks().items() - before.items())
    if len(own) != 2:  # one for inputs and one for outputs; with more, another run has started meanwhile
        return
    RUNS.mkdir(parents=True, exist_ok=True)
    path = RUNS / uuid.uuid4().hex
    path.touch()
    os.environ[OWN_RUN] = str(path.resolve())
    hold()
    path.write_text(json.dumps({"host": socket.gethostname(), "locks": own}))


def clear_dead_locks() -> None:
    for path in RUNS.glob("*"):
        with suppress(OSError, ValueError), path.open("r+") as stream:
            if (run := json.load(stream))["host"] == socket.gethostname():
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)  # fails while any of its processes lives
                for name, _ in run["locks"].items() & locks().items():
                    (LOCKS / name).unlink()
                path.unlink()

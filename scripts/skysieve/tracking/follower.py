"""
Publish each job's journal as the job ends, while the others go on. This is a process of its own, which lives as long
as the pipe from Snakemake's: so it ends with the run, however that ends.
"""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from skysieve.core.files import write_json
from skysieve.core.layout import Folder, journal_of
from skysieve.core.parallel import calm_collector
from skysieve.core.quiet import quieten_mlflow
from skysieve.core.standby import hand_over

FOLLOWER = "follower"
FOLLOWED = "SKYSIEVE_FOLLOWED"  # tells the `track` jobs to leave the store to the follower
POLL = 0.25  # seconds
NICENESS = 5  # while fits fill the cores it gets a quarter of one, and it catches up in the gaps between them
REST = 30  # after the store has failed


@dataclass
class Awaited:
    study: str
    simulated: bool
    record: str
    # A `track` job's: all of the study's journals, and the token that says it is in step.
    journals: list[str] = field(default_factory=list)
    token: str | None = None
    earlier: int = 0  # when its journal of an earlier run was written

    def written(self) -> int:
        """When its journal was, if the job has finished."""
        with suppress(OSError):
            return journal_of(Path(self.record)).stat().st_mtime_ns if Path(self.record).exists() else 0
        return 0


class Follower:
    """Snakemake's end of the pipe."""

    def __init__(self, awaited: list[Awaited]) -> None:
        os.environ[FOLLOWED] = "1"
        self.process = subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, text=True)
        self._say(json.dumps([asdict(each) | {"earlier": each.written()} for each in awaited]))

    def _say(self, line: str) -> None:
        with suppress(BrokenPipeError):
            print(line, file=self.process.stdin, flush=True)

    def finish(self) -> None:
        self._say("finish")
        with suppress(KeyboardInterrupt):  # the results are whole, and the closing lines say that tracking is behind
            self.process.wait()


def _publish(awaited: list[Awaited]) -> bool:
    """Takes the jobs that have finished off the list. Returns whether the store took them all."""
    from skysieve.tracking.writer import write

    finished, worked = [each for each in awaited if each.written() not in (0, each.earlier)], True
    for study in dict.fromkeys(each.study for each in finished):
        own = [each for each in finished if each.study == study]
        if whole := next((each for each in own if each.token), None):
            behind = write(study, whole.simulated, list(map(Path, whole.journals)), whole.token)
            write_json(Folder(study).tracked, {"behind": behind})
        else:
            behind = write(study, own[0].simulated, [journal_of(Path(each.record)) for each in own])
        worked &= not behind
        awaited[:] = [each for each in awaited if behind or each not in own]
    return worked


def _listen(finishing: threading.Event) -> None:
    if sys.stdin.readline():
        finishing.set()
        sys.stdin.readline()
    os._exit(0)  # Snakemake is gone. The next run mends whatever was half written.


def follow() -> None:
    hand_over(FOLLOWER)
    awaited, finishing = [Awaited(**each) for each in json.loads(sys.stdin.readline() or "[]")], threading.Event()
    threading.Thread(target=_listen, args=(finishing,), daemon=True).start()
    calm_collector()
    quieten_mlflow()
    import mlflow  # noqa: F401  (now, while the first jobs leave a core free)

    os.nice(NICENESS)
    not_before = 0.0
    with suppress(OSError):  # a full disk: the receipts go on saying that tracking is behind
        while not finishing.wait(POLL):
            if time.monotonic() >= not_before and not _publish(awaited):
                not_before = time.monotonic() + REST
        _publish(awaited)
    os._exit(0)


if __name__ == "__main__":
    follow()

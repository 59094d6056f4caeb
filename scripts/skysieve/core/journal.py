"""What a job logs for MLflow. It goes to a file beside the job's record, so no job waits for the store."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from skysieve.core.files import read_json, write_json
from skysieve.core.records import Seen


@dataclass
class Run:
    name: str
    stage: str
    start: float
    end: float
    params: Mapping[str, Any] = field(default_factory=dict)
    metrics: Mapping[str, float | None] = field(default_factory=dict)
    artifacts: Sequence[Path | str] = ()
    tags: Mapping[str, str] = field(default_factory=dict)
    roc: Sequence[dict[str, Any]] = ()  # curves to draw
    failed: str | None = None  # the reason
    model: Path | str | None = None  # a folder to register
    description: str = ""  # of that model
    view: Mapping[str, Any] = field(default_factory=dict)  # how the experiment's table opens
    joins: str | None = None  # the stage whose run gets these artifacts, in place of a new run


@dataclass
class Journal:
    job: str
    stage: str
    versions: dict[str, str | None]
    code: str
    # Set by the Snakefile. In the job's spec, it would rerun everything after each commit.
    commit: str | None = field(default_factory=lambda: os.environ.get("SKYSIEVE_COMMIT"))
    start: float = field(default_factory=time.time)
    runs: list[Run] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.seen: Seen = {}  # for the job's record

    def log(self, name: str, **details: Any) -> None:
        """`details` are the fields of a Run. By default it lasted from the start of the job until now."""
        self.runs.append(replace(Run(name, self.stage, self.start, time.time()), **details))

    def write(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def read(cls, path: Path) -> Journal:
        found = read_json(path)
        return cls(**found | {"runs": [Run(**run) for run in found["runs"]]})

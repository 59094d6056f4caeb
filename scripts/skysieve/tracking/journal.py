"""What a stage logs: runs written to a file beside its results. Costs no import of MLflow."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from skysieve.files import write_json

NAME = "journal.json"


def run(
    name: str,
    params: dict[str, Any],
    metrics: dict[str, Any],
    artifacts: Sequence[Path] = (),
    **more: Any,
) -> dict[str, Any]:
    """`more` may hold `tags`, `roc` (curves to draw), `failed` (the reason) and `model` (a folder to register)."""
    return {"name": name, "params": params, "metrics": metrics, "artifacts": list(map(str, artifacts))} | more


def write(folder: Path, stage: str, runs: list[dict[str, Any]], spec: dict[str, Any]) -> None:
    record = {"stage": stage, "time": time.time(), "versions": spec["versions"], "code": spec["code"]}
    commit = os.environ.get("SKYSIEVE_COMMIT")  # set by the Snakefile; as a param it would rerun every job
    write_json(folder / NAME, record | {"commit": commit, "runs": runs})

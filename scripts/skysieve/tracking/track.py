"""The track stage. A store that fails never fails the run: the receipt says that tracking is behind."""

import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from skysieve.errors import SieveError, redact
from skysieve.files import read_json, sha256, text_digest, write_json, write_text
from skysieve.layout import CACHE, Folder
from skysieve.tracking import journal, state
from skysieve.tracking.store import open_store


def _origins() -> list[str]:
    """
    On a shared store, a folder supersedes only its own runs. The id is a file, so it moves with the folder.
    New runs get the first. 0.2.0 gave the id to runs in the default store, if that was named by another address.
    """
    path = Path(".skysieve-id")
    if not state.is_default_store() and not path.exists():
        write_text(path, uuid.uuid4().hex)
    return ["local"] * state.is_default_store() + ([path.read_text().strip()] if path.exists() else [])


def _entries(folder: Folder, stages: Sequence[str], summary: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Runs by a key that is the same whenever the result is, so a candidate fitted again keeps its run."""
    entries = {}
    for stage in stages:
        record = read_json(Path(stage) / journal.NAME)
        for run in record.pop("runs"):
            entry = record | run | {"versions": summary["versions"] | record["versions"]}
            if entry["stage"] == "plot":
                entry["artifacts"].append(str(folder.draft(folder.report)))
            metrics = {name: value for name, value in entry["metrics"].items() if name != "fit_seconds"}
            files = [sha256(Path(each)) for each in entry["artifacts"]]
            known = entry | {"metrics": metrics, "artifacts": files, "time": None, "commit": None}
            entries[text_digest([known, summary["simulated"]])] = entry
    return entries


def track(spec: dict[str, Any], folder: Folder) -> None:
    summary = read_json(folder.draft(folder.summary))
    entries, behind = _entries(folder, spec["stages"], summary), None
    CACHE.mkdir(parents=True, exist_ok=True)
    store = state.sqlite_file()
    with FileLock(f"{store}.lock" if store else CACHE / "tracking.lock"):
        tokens = state.in_step()
        tokens.pop(summary["study"], None)
        state.remember(tokens)
        try:
            client = open_store()
            from skysieve.tracking.publish import Publisher

            Publisher(client, summary, _origins()).publish(entries)
            tokens[summary["study"]] = spec["token"]
        except Exception as error:
            prefix = "" if isinstance(error, SieveError) else f"{state.tracking_uri()} failed: "
            behind = redact(prefix + " ".join(str(error).split()))[:400]
        state.remember(tokens)
    write_json(folder.tracked, {"behind": behind, "runs": len(entries)})

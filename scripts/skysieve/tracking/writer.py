"""The one way to the store. A lock makes runs in other folders wait their turn."""

import uuid
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from skysieve.core.errors import SieveError, redact
from skysieve.core.files import write_text
from skysieve.core.journal import Journal
from skysieve.core.layout import CACHE
from skysieve.tracking import state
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


def write(study: str, simulated: bool, journals: Sequence[Path], token: str | None = None) -> str | None:
    """With a `token`, these are all of the study's journals, and it is then in step. Returns why it is behind."""
    CACHE.mkdir(parents=True, exist_ok=True)
    store, behind = state.sqlite_file(), None
    with FileLock(f"{store}.lock" if store else CACHE / "tracking.lock"):
        tokens = state.in_step()
        if token:
            tokens.pop(study, None)
            state.remember(tokens)
        try:
            client = open_store()
            from skysieve.tracking.publish import Publisher

            Publisher(client, study, simulated, _origins()).publish(list(map(Journal.read, journals)), bool(token))
            tokens |= {study: token} if token else {}
        except Exception as error:
            prefix = "" if isinstance(error, SieveError) else f"{state.tracking_uri()} failed: "
            behind = redact(prefix + " ".join(str(error).split()))[:400]
        state.remember(tokens)
    return behind

"""Whether MLflow is still in step with the files, judged without importing it."""

import os
import uuid
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from skysieve.core.files import read_json, text_digest, write_json
from skysieve.core.layout import RESULTS
from skysieve.core.records import content

DEFAULT_URI = "sqlite:///mlflow.db"
STATE = RESULTS / ".tracking.json"


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or DEFAULT_URI


def registry_uri() -> str:
    return os.environ.get("MLFLOW_REGISTRY_URI") or tracking_uri()


def sqlite_file(uri: str | None = None) -> Path | None:
    """Of the tracking store, unless another address is given."""
    uri = uri or tracking_uri()
    return Path(unquote(uri.removeprefix("sqlite:///").split("?")[0])) if uri.startswith("sqlite:///") else None


def is_default_store() -> bool:
    """By whatever address."""
    store = sqlite_file()
    return store is not None and store.resolve() == Path("mlflow.db").resolve()


def artifact_root(store: Path) -> Path:
    return store.resolve().parent / "mlartifacts"


def _fingerprint() -> str | None:
    """Changes whenever a SQLite store is written, moved or deleted. A server offers no such thing."""
    store, registry = sqlite_file(), sqlite_file(registry_uri())
    if not (store and registry and store.exists() and registry.exists()):
        return None
    return text_digest(
        [[[str(each.resolve()), content(each)] for each in (store, registry)], artifact_root(store).exists()]
    )


def in_step() -> dict[str, str]:
    """The tokens of the studies that were published since anything else touched the store."""
    state: dict[str, Any] = read_json(STATE) if STATE.exists() else {}
    return state["tokens"] if state.get("store") and state["store"] == _fingerprint() else {}


def token(study: str) -> str:
    """The track job's param: unchanged while the study is in step, and new otherwise."""
    return in_step().get(study) or uuid.uuid4().hex


def remember(tokens: dict[str, str]) -> None:
    write_json(STATE, {"store": _fingerprint(), "tokens": tokens})

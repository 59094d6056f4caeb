"""Open the MLflow store safely: create it whole, refuse a damaged one, and follow a moved folder."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from skysieve.errors import SieveError
from skysieve.tracking import state

# The columns in which MLflow keeps absolute artifact addresses. Its API cannot change them.
ADDRESSES = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def _client(uri: str) -> Any:
    from mlflow import MlflowClient

    return MlflowClient(uri, uri)


def _create(store: Path) -> None:
    """Under another name, because a store that is interrupted while it is made can never be opened."""
    partial = store.with_name(f"{store.name}.new")
    for stale in store.parent.glob(f"{store.name}.new*"):
        stale.unlink()
    store.parent.mkdir(parents=True, exist_ok=True)
    _client(f"sqlite:///{partial}")
    store.with_name(f"{store.name}-journal").unlink(missing_ok=True)  # it would be rolled into the new store
    partial.replace(store)


def _check_and_follow(store: Path) -> None:
    try:
        with closing(sqlite3.connect(store, timeout=30)) as database, database:
            if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            for name, old in database.execute("SELECT name, artifact_location FROM experiments").fetchall():
                new = (state.artifact_root(store) / name).as_uri()
                if old != new and old.startswith("file://") and old.endswith(f"/mlartifacts/{name}"):
                    for table, column in ADDRESSES:
                        database.execute(
                            f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                            f"WHERE instr({column} || '/', :old || '/') = 1",
                            {"old": old, "new": new},
                        )
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_READONLY"):
            raise
        raise SieveError(
            f"{store} is damaged ({error}) and was left untouched. Move it aside to have it rebuilt."
        ) from error


def open_store() -> Any:
    os.environ.update(state.ENVIRONMENT | os.environ)
    uri = state.tracking_uri()
    if store := state.sqlite_file():
        if not store.exists():
            _create(store)
        _check_and_follow(store)
    elif uri.startswith(("postgresql", "mysql", "mssql")):
        import sqlalchemy

        sqlalchemy.create_engine(uri).connect().close()  # MLflow would retry a dead database for minutes
    return _client(uri)

"""Open the MLflow store safely: create it whole, refuse a damaged one, and follow a moved folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from skysieve.core.errors import SieveError
from skysieve.core.quiet import quieten_mlflow
from skysieve.tracking import state

ORIGIN = "skysieve.origin"  # the tag of every run of ours
# The columns in which MLflow keeps absolute artifact addresses. Its API cannot change them.
ADDRESSES = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)
OWN_EXPERIMENTS = """
SELECT name, artifact_location FROM experiments
WHERE experiment_id IN (SELECT experiment_id FROM runs JOIN tags USING (run_uuid) WHERE key = ?)
"""


def _create(store: Path) -> None:
    """Under another name, because a store that is interrupted while it is made can never be opened."""
    from mlflow import MlflowClient

    partial = store.with_name(f"{store.name}.new")
    for stale in (partial, partial.with_name(f"{partial.name}-journal")):
        stale.unlink(missing_ok=True)
    store.parent.mkdir(parents=True, exist_ok=True)
    MlflowClient(f"sqlite:///{partial}", f"sqlite:///{partial}")
    store.with_name(f"{store.name}-journal").unlink(missing_ok=True)  # it would be rolled into the new store
    partial.replace(store)


@contextmanager
def _database(store: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(store, timeout=30)) as database, database:
            yield database
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_READONLY"):
            raise
        raise SieveError(
            f"{store} is damaged ({error}) and was left untouched. Move it aside to have it rebuilt."
        ) from error


def _make_ready(uri: str) -> None:
    if store := state.sqlite_file(uri):
        if not store.exists():
            _create(store)
        with _database(store) as database:
            if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
    elif uri.startswith(("postgresql", "mysql", "mssql")):
        import sqlalchemy

        sqlalchemy.create_engine(uri).connect().close()  # MLflow would retry a dead database for minutes


def _moves(store: Path) -> dict[str, str]:
    """The old and new addresses of our experiments whose artifacts came along with the store, or are gone."""
    with _database(store) as database:
        experiments = database.execute(OWN_EXPERIMENTS, [ORIGIN]).fetchall()
    found = {}
    for name, old in experiments:
        here, there = state.artifact_root(store) / name, Path(url2pathname(urlsplit(old).path))
        beside_a_store = old.startswith("file://") and there.parts[-2:] == here.parts[-2:]
        if beside_a_store and old != here.as_uri() and (here.exists() or not there.exists()):
            found[old] = here.as_uri()
    return found


def _follow(store: Path, moves: dict[str, str]) -> None:
    with _database(store) as database:
        for (old, new), (table, column) in product(moves.items(), ADDRESSES):
            database.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                f"WHERE instr({column} || '/', :old || '/') = 1",
                {"old": old, "new": new},
            )


def open_store() -> Any:
    quieten_mlflow()
    from mlflow import MlflowClient

    uris = list(dict.fromkeys([state.registry_uri(), state.tracking_uri()]))
    for uri in uris:
        _make_ready(uri)
    if (store := state.sqlite_file()) and (moves := _moves(store)):
        for each in filter(None, map(state.sqlite_file, uris)):
            _follow(each, moves)
    return MlflowClient(state.tracking_uri(), state.registry_uri())

"""From Python's arguments to a config file, with each table in memory saved beside it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import yaml

from skysieve.catalogues.described_writers import About
from skysieve.catalogues.memory import as_source
from skysieve.catalogues.writers import write_parquet
from skysieve.config.keys import Source
from skysieve.config.studies import resolve
from skysieve.core.errors import SieveError, redact
from skysieve.core.files import replacing, text_digest, write_text
from skysieve.core.layout import Folder
from skysieve.starter.naming import study_name

SOURCES = ("data", "test_data")  # the keys that may hold a table


def _is_table(value: Any) -> bool:
    if isinstance(value, Mapping):  # of columns, unless it is a source such as {path: ...}
        return any(map(np.shape, value.values())) and not set(value) <= set(Source.model_fields)
    return not isinstance(value, str | os.PathLike | list | tuple | None)


def _save(table: Any, path: Path) -> None:
    source = as_source(table)
    parts = [pa.table(batch) for batch in source.batches(source.names)]
    if not parts:
        raise SieveError("The table has no rows.")
    whole = pa.concat_tables(parts, promote_options="permissive")
    with replacing(path) as partial:
        write_parquet(iter([whole]), partial, About(source.units))


def _plain(value: Any, place: tuple[Any, ...], tables: dict[Path, Any], folder: Folder) -> Any:
    """As YAML can hold it. A table is added to `tables`, and its path stands for it."""
    key = next((each for each in reversed(place) if not isinstance(each, int)), None)
    if key in SOURCES and "names" not in place[:1] and _is_table(value):
        tables[path := folder.given / f"{key}-{text_digest(list(map(str, place)))[:8]}.parquet"] = value
        return str(path)
    if isinstance(value, Mapping):
        keys = (each.item() if isinstance(each, np.generic) else each for each in value)
        return {each: _plain(value[each], (*place, str(each)), tables, folder) for each in keys}
    if isinstance(value, list | tuple | range):
        return [_plain(each, (*place, at), tables, folder) for at, each in enumerate(value)]
    if hasattr(value, "tolist"):  # numpy's numbers and arrays, and pandas's columns
        return _plain(value.tolist(), place, tables, folder)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, str) and re.match(r"\w+://", value) and redact(value) != value:
        raise SieveError(
            f"{redact(value)} has a password or a query, and `run` would write it to a file under results/. "
            "Download it first, or name it in a config.yaml of your own."
        )
    if not isinstance(value, str | int | float | None):
        raise SieveError(f"`{'.'.join(map(str, place))}` cannot be a {type(value).__name__}. Give what a config would.")
    return value


def default_name(table: Any, target: str) -> str:
    """The file's, or else the target's."""
    return study_name(Path(table if isinstance(table, str | os.PathLike) else str(target)))


def write_config(name: str, keys: dict[str, Any]) -> Path:
    """Nothing is written until the keys are known to be right."""
    folder, tables = Folder(name), dict[Path, Any]()
    top = {"data_dirs": _plain(keys.pop("data_dirs"), (), tables, folder)} if "data_dirs" in keys else {}
    config = top | {"studies": {name: _plain(keys, (), tables, folder)}}
    resolve(config)
    path = folder.given / "config.yaml"
    if folder.origin.exists() and (origin := folder.origin.read_text(encoding="utf-8")) != str(path):
        raise SieveError(f"{folder.root} holds a study of {origin}, which this would replace. Give another `name`.")
    for file, table in tables.items():
        _save(table, file)
    write_text(path, yaml.safe_dump(config, sort_keys=False, allow_unicode=True))
    return path

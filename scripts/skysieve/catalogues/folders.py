"""The files that a path, a glob or a folder stands for. Nothing heavy is imported here: the Snakefile reads it."""

import glob
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from skysieve.catalogues import readme
from skysieve.config.specs import CatalogueFile, Key
from skysieve.core.errors import SieveError, suggest
from skysieve.core.files import text_digest

NO_TILE = re.compile(
    r"(?i)[._].*|readme.*|licen[cs]e.*|(md5|sha\d*)sums?.*|.*~"
    r"|.*\.(md5|sha\d*|crc|md|json|ya?ml|log|png|jpe?g|pdf|html?|py|sh|properties)"
)
HATS_COPIES = ("margin", "index", "association", "map")  # they repeat a catalogue's rows, or hold none
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def _properties(folder: str, names: list[str]) -> dict[str, str]:
    """Of a HATS catalogue or collection, or else none."""
    for name in (each for each in ("collection.properties", "hats.properties", "properties") if each in names):
        return dict(re.findall(r"(?m)^(\w+)\s*=\s*(.*?)\s*$", Path(folder, name).read_text("utf-8", "replace")))
    return {}


def _walk(folder: str, is_named: bool) -> Iterator[str]:
    entries = sorted(os.scandir(folder), key=lambda each: each.name)
    hats = _properties(folder, [each.name for each in entries if each.is_file()])
    if primary := "obs_collection" in hats and "dataproduct_type" not in hats and hats.get("hats_primary_table_url"):
        yield from _walk(os.path.join(folder, primary), True)
    elif is_named or hats.get("dataproduct_type") not in HATS_COPIES:
        for entry in (each for each in entries if not NO_TILE.fullmatch(each.name)):
            if entry.is_dir():
                yield from _walk(entry.path, False)
            elif "dataproduct_type" not in hats:  # beside a catalogue's `dataset` lie only its maps and lists
                yield entry.path


def _hive_keys(files: list[str], root: str) -> list[dict[str, Key]]:
    """From names such as `field=12/`. A key is a number if it is a plain one in every file's path."""
    pairs = (re.findall(r"(?:^|/)(\w+)=([^/]*?)(?=/|\.parquet$)", file[len(root) :]) for file in files)
    found = [{key: None if text == HIVE_NULL else unquote(text) for key, text in each} for each in pairs]
    kinds = {}
    for key in dict.fromkeys(key for each in found for key in each):
        is_whole = all(re.fullmatch(r"0|-?[1-9]\d{0,17}", each.get(key) or "0") for each in found)
        kinds[key] = int if is_whole else str
    return [{key: kind(text) if (text := each.get(key)) else None for key, kind in kinds.items()} for each in found]


def _of_folder(folder: str) -> list[tuple[str, dict[str, Key]]]:
    try:
        files = list(_walk(folder, True))
    except OSError as error:
        raise SieveError(f"The folder '{folder}' cannot be listed: {error}") from None
    if not files:
        raise SieveError(f"The folder '{folder}' holds no catalogue.")
    return list(zip(files, _hive_keys(files, folder), strict=True))


def _found(pattern: str) -> list[tuple[str, dict[str, Key]]]:
    path = Path(pattern).expanduser()
    matches = [str(path)] if path.exists() else glob.glob(str(path), recursive=True)
    matches.sort(key=lambda each: each.split(os.sep))
    if files := list(filter(os.path.isfile, matches)):
        return [(file, {}) for file in files]
    if folders := list(filter(os.path.isdir, matches)):
        return [each for folder in folders for each in _of_folder(folder)]
    beside = [str(each) for each in path.parent.glob("*") if each.name[0] != "."]
    raise SieveError(f"There is no file '{pattern}'. {suggest(path, sorted(beside)) if beside else ''}")


def files_of(pattern: str, table: str | None = None) -> list[CatalogueFile]:
    has_readme = cache(lambda folder: readme.beside(Path(folder)))

    def described(file: str) -> str:
        return text_digest(readme.description(Path(file))) if has_readme(os.path.dirname(file)) else ""

    return [
        CatalogueFile(path=Path(file), table=table, source=file, readme=described(file), keys=keys)
        for file, keys in _found(pattern)
    ]


def one_file(pattern: str, key: str) -> CatalogueFile:
    if (files := files_of(pattern))[1:]:
        raise SieveError(f"`{key}: {pattern}` matches {len(files)} files. Name one.")
    return files[0]

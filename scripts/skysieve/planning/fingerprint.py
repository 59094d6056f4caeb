"""What a job's result depends on beyond its config: code, libraries and catalogues."""

import glob
import re
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from skysieve.errors import SieveError, suggest
from skysieve.files import sha256, text_digest, write_text
from skysieve.layout import CACHE, WORKFLOW

PACKAGE = Path(__file__).parents[1]
IMPORT = re.compile(r"^ *from skysieve([\w.]*) import \(?([\w, \n]+?)\)?$", re.MULTILINE)
digest = cache(sha256)


@cache
def _imported_by(file: Path) -> set[Path]:
    found = set()
    for module, names in IMPORT.findall(file.read_text(encoding="utf-8")):
        base = PACKAGE.joinpath(*module.split("."))
        found |= (
            {base / f"{name}.py" for name in re.findall(r"\w+", names)} if base.is_dir() else {base.with_suffix(".py")}
        )
    return set(filter(Path.is_file, found))


@cache
def code(script: str, *also: str) -> str:
    """A digest of the package's modules that the script imports, directly or not, and of those in `also`."""
    waiting = _imported_by(WORKFLOW / "scripts" / f"{script}.py") | {f for each in also for f in PACKAGE.glob(each)}
    seen: set[Path] = set()
    while waiting:
        seen |= waiting
        waiting = {file for each in waiting for file in _imported_by(each)} - seen
    return text_digest(sorted(map(digest, seen)))


@cache
def version(library: str) -> str | None:
    """None where only the job's conda environment has it; Snakemake then follows that environment."""
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None


def versions(*libraries: str) -> dict[str, str | None]:
    return {library: version(library) for library in libraries}


def catalogues(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    found = [path] if path.is_file() else sorted(filter(Path.is_file, map(Path, glob.glob(str(path), recursive=True))))
    if not found:
        beside = [str(each) for each in path.parent.glob("*") if each.is_file() and each.name[0] != "."]
        raise SieveError(f"There is no file '{pattern}'. {suggest(path, sorted(beside)) if beside else ''}")
    return found


def stamp(path: Path) -> list[Any]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def content(path: Path) -> str:
    """The file's sha256, read again only when the file has been touched."""
    note = CACHE / "digests" / text_digest([str(path.resolve()), stamp(path), path.stat().st_ctime_ns])
    if not note.exists():
        write_text(note, sha256(path))
    return note.read_text()

"""
What each finished job was made from. The records lie beside the results and speak of content alone, so a copy of
the folder, a new install or a lost .snakemake/ changes nothing.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from skysieve.core.errors import SieveError
from skysieve.core.files import read_json, sha256, stamp, text_digest, write_json
from skysieve.core.layout import CACHE

Seen = dict[str, tuple[list[int], str]]  # by name, each file's stamp and sha256 when a job read it


def content(path: Path) -> str:
    """The file's sha256, read again only when the file has been touched."""
    now, note = stamp(path), CACHE / "checksums" / text_digest(str(path.resolve()))
    if not note.exists() or (known := read_json(note))["stamp"] != now:
        write_json(note, known := {"stamp": now, "sha256": sha256(path)})
    return known["sha256"]


def see(paths: Iterable[Path], checksums: bool = True) -> Seen:
    """A survey's checksums are taken by the job that reads it: the plan of a first run must not read terabytes."""
    try:
        return {str(path): (stamp(path), sha256(path) if checksums else "") for path in paths}
    except OSError as error:
        raise SieveError(f"{error.filename} cannot be read: {error.strerror}.") from None


def unchanged(seen: Seen) -> bool:
    try:
        return all(
            (now := stamp(name)) == then or (now[0] == then[0] and content(Path(name)) == digest)
            for name, (then, digest) in seen.items()
        )
    except OSError:
        return False


def _digest(path: Path) -> str:
    found = read_json(path)
    return text_digest(found | {"files": [digest for _, digest in found["files"].values()]})


def record(spec: str, after: Iterable[Path]) -> dict[str, Any]:
    """The job adds `files`, which are those that it read and that its spec does not pin."""
    return {"spec": text_digest(spec), "after": list(map(_digest, after))}


def follows(path: Path, after: list[Path]) -> bool:
    """Whether the job that left the record at `path` came after these, as they are now."""
    return all(map(Path.exists, [path, *after])) and read_json(path)["after"] == list(map(_digest, after))


def holds(path: Path, spec: str, after: Iterable[Path]) -> bool:
    """Whether the record at `path` is what the job would write now."""
    found = read_json(path) if path.exists() else {}
    return record(spec, after).items() <= found.items() and unchanged(found["files"])

"""
What each finished job was made from. The records lie beside the results and speak of content alone, so a copy of
the folder, a new install or a lost .snakemake/ changes nothing.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from skysieve.core.files import read_json, sha256, text_digest, write_json
from skysieve.core.layout import CACHE


def content(path: Path) -> str:
    """The file's sha256, read again only when the file has been touched."""
    status, note = path.stat(), CACHE / "checksums" / text_digest(str(path.resolve()))
    stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    if not note.exists() or (known := read_json(note))["stamp"] != stamp:
        write_json(note, known := {"stamp": stamp, "sha256": sha256(path)})
    return known["sha256"]


def _origins(spec: str, after: Iterable[Path]) -> dict[str, Any]:
    return {"spec": text_digest(spec), "after": [text_digest(read_json(each)) for each in after]}


def record(spec: str, after: Iterable[Path], survey: Path | None) -> dict[str, Any]:
    """A survey's checksum is taken by the job that scores it: the plan of a first run must not read terabytes."""
    return _origins(spec, after) | {"survey": survey and [survey.stat().st_size, content(survey)]}


def holds(path: Path, spec: str, after: Iterable[Path], survey: Path | None) -> bool:
    """Whether the record at `path` is what the job would write now."""
    if not path.exists() or not _origins(spec, after).items() <= (found := read_json(path)).items():
        return False
    return survey is None or (found["survey"][0] == survey.stat().st_size and found["survey"][1] == content(survey))

"""What every reader gives: column names and units, and batches of the columns that are asked for."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from skysieve.core.errors import NoColumn, SieveError, listing, suggest

BATCH_ROWS = 131_072
Batch = dict[str, pa.Array]
READ_ERRORS = (ValueError, OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


@dataclass
class Source:
    path: Path
    names: list[str]
    read: Callable[[Sequence[str]], Iterator[Batch]]
    rows: int | None = None  # if known before reading
    typed: bool = True  # False if every column arrives as text
    units: dict[str, str] = field(default_factory=dict)
    ucds: dict[str, str] = field(default_factory=dict)  # what the file says that each column is
    coordinates: set[str] = field(default_factory=set)  # the columns that the file declares as times or places
    title: str = ""  # of this table, in a file that can hold several
    doubts: Counter[str] = field(default_factory=Counter)  # lines of the last reading that may or may not be rows
    unlisted: Sequence[str] = ()  # more names that it answers to

    def find(self, name: str) -> str | None:
        """The column of that name. Letter case matters only where it tells two columns apart."""
        known, name = [*self.names, *self.unlisted], name.strip()
        matches = [name] * known.count(name) or [each for each in known if each.casefold() == name.casefold()]
        if len(matches) > 1:
            raise SieveError(f"{self.path} has several columns that '{name}' could mean: {listing(matches)}.")
        return matches[0] if matches else None

    def column(self, name: str) -> str:
        if (found := self.find(name)) is None:
            raise NoColumn(f"{self.path} has no column '{name}'. {suggest(name, self.names)}")
        return found

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        try:
            yield from self.read(list(dict.fromkeys(names)))
        except READ_ERRORS as error:
            raise unreadable(self.path, error) from error

    def remarks(self) -> list[str]:
        return [f"In {self.path}, {what}: {count:,}." for what, count in self.doubts.items()]


def unreadable(path: Path, error: Exception) -> SieveError:
    return SieveError(f"{path} cannot be read; it may be damaged or cut short. The reader said: {error}")


def cut_short(path: Path) -> SieveError:
    return SieveError(
        f"{path} is not whole: the archive cut the result short at its row limit (OVERFLOW). "
        "Run the query again with a higher limit, or in parts."
    )


def _only_member(path: Path) -> IO[bytes]:
    archive = zipfile.ZipFile(path)
    members = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if len(members) != 1:
        raise SieveError(f"{path} holds {len(members)} files ({listing(members)}). Unpack it, and name the catalogue.")
    return archive.open(members[0])


UNPACKERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


def is_packed(path: Path) -> bool:
    return path.suffix.lower() in UNPACKERS


def open_bytes(path: Path) -> IO[Any]:
    return UNPACKERS[path.suffix.lower()](path) if is_packed(path) else path.open("rb")

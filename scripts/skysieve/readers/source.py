"""What every reader gives: column names, and batches of the columns that are asked for."""

import gzip
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from skysieve.errors import SieveError, listing, suggest

BATCH_ROWS = 131_072
Batch = dict[str, pa.Array]


@dataclass
class Source:
    path: Path
    names: list[str]
    read: Callable[[Sequence[str]], Iterator[Batch]]
    rows: int | None = None  # if known before reading
    typed: bool = True  # False if every column arrives as text

    def find(self, name: str) -> str | None:
        """The column of that name. Letter case matters only where it tells two columns apart."""
        matches = [each for each in self.names if each == name.strip()]
        matches = matches or [each for each in self.names if each.casefold() == name.strip().casefold()]
        if len(matches) > 1:
            raise SieveError(f"{self.path} has several columns that '{name}' could mean: {listing(matches)}.")
        return matches[0] if matches else None

    def column(self, name: str) -> str:
        if (found := self.find(name)) is None:
            raise SieveError(f"{self.path} has no column '{name}'. {suggest(name, self.names)}")
        return found

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        try:
            yield from self.read(list(dict.fromkeys(names)))
        except (ValueError, OSError, EOFError) as error:
            raise unreadable(self.path, error) from error


def unreadable(path: Path, error: Exception) -> SieveError:
    return SieveError(f"{path} cannot be read; it may be damaged or cut short. The reader said: {error}")


def open_bytes(path: Path) -> IO[Any]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rb")

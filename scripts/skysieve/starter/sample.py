"""A sample of every column. Labels are looked at only in rows that the default split trains on."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from skysieve.catalogues import cells
from skysieve.catalogues.source import Source
from skysieve.catalogues.units import declared_units
from skysieve.config.keys import Split
from skysieve.core.arrays import Array
from skysieve.features import categories
from skysieve.features.placeholders import learn
from skysieve.samples.partition import split_rows
from skysieve.starter.labels import Target

FIRST_ROWS = 20_000
ROWS_OF_A_CLASS = 2000
MOST_WORDS = 3  # among numbers, that are taken to mean "not measured"


@dataclass
class Column:
    name: str
    unit: str
    ucd: str
    values: Array  # NaN for a gap; a category's are codes
    kind: str = "numbers"  # or "text"; "codes", which look like numbers; "mixed"; "other", such as lists and times
    levels: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)  # among its numbers

    @property
    def known(self) -> Array:
        return self.values[~np.isnan(self.values)]

    @property
    def is_whole(self) -> bool:
        return bool((self.known % 1 == 0).all())

    @property
    def is_category(self) -> bool:
        return self.kind in ("text", "codes")

    def declares(self, pattern: str) -> bool:
        """Whether the first word of its UCD is this, or a kind of this."""
        return bool(re.match(rf"(?i)({pattern})(\.|;|$)", self.ucd))


@dataclass
class Sample:
    columns: list[Column]
    y: Array  # NaN but for the training rows
    unlabelled: Array


def _column(name: str, column: pa.Array, unit: str, ucd: str) -> Column:
    if not cells.may_hold_numbers(column):
        return Column(name, unit, ucd, np.full(len(column), np.nan), "other")
    values, text = cells.numbers(column)
    found = Column(name, unit, ucd, np.where(learn(name, values, unit).mask(values), np.nan, values))
    if text is None:
        return found
    counts = categories.count_values((labels := cells.labels(column)).tolist())
    words = sorted(set(labels[text].tolist()))
    if words[0].startswith("["):  # arrays of varying length
        return Column(name, unit, ucd, found.values, "other")
    if not categories.is_category(counts):
        if len(words) <= MOST_WORDS and not re.search(r"\d", "".join(words)):
            return Column(name, unit, ucd, found.values, words=words)
        if not found.is_whole or any(word[0] in "<>~" for word in words):
            return Column(name, unit, ucd, found.values, "mixed", words=words)
    levels, kind = [name for name, _ in counts.most_common()], "text" if categories.is_category(counts) else "codes"
    return Column(name, unit, ucd, categories.codes(column, levels), kind, levels)


def _training_rows(target: Target) -> Array:
    """The first so many of each class. A file may be sorted by class."""
    rows = np.flatnonzero(~np.isnan(target.y))
    strata = target.y[rows].astype(int) if target.counts else np.zeros(len(rows), int)
    train = np.sort(split_rows(strata, None, Split())[0]) if len(rows) else rows
    most = ROWS_OF_A_CLASS if target.counts else FIRST_ROWS
    return rows[np.concatenate([train[:0], *(train[strata[train] == each][:most] for each in np.unique(strata))])]


def read_sample(source: Source, target: Target) -> Sample:
    names = [name for name in source.names if name != target.name and source.names.count(name) == 1]
    y = np.full(len(target.y), np.nan)
    training = _training_rows(target)
    y[training] = target.y[training]
    wanted = ~np.isnan(y) | (np.arange(len(y)) < FIRST_ROWS)
    pieces, start = dict[str, list[pa.Array]](), 0
    for batch in source.batches(names) if names else ():
        rows = np.flatnonzero(wanted[start : (start := start + len(batch[names[0]]))])
        for name, column in batch.items():
            pieces.setdefault(name, []).append(column.take(rows))
        if not wanted[start:].any():
            break
    units = declared_units(source, {})
    columns = [
        _column(name, pa.concat_arrays(parts), units.get(name, ""), source.ucds.get(name, ""))
        for name, parts in pieces.items()
    ]
    for column in (each for each in columns if each.name in source.coordinates):
        column.kind = "other"
    return Sample(columns, y[wanted], target.unlabelled[wanted])

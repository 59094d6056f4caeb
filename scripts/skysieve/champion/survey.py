"""Put one table of a survey through the champion, a batch at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skysieve.catalogues.cells import numbers
from skysieve.catalogues.kept import Kind, Misfit, convert, settle_kinds
from skysieve.catalogues.source import Batch, Source
from skysieve.catalogues.units import converter, declared_units
from skysieve.champion.champion import Champion
from skysieve.config.keys import ApplyKeys
from skysieve.core.arrays import Array
from skysieve.core.parallel import ordered_map
from skysieve.features.placeholders import Placeholders

T = TypeVar("T")


def having(names: Sequence[str]) -> Callable[[Source], object]:
    """For a file of several tables: the one with these columns."""
    return lambda table: list(map(table.column, names))


def _converted(column: pa.Array, to_unit: Callable[[Array], Array], learnt: Placeholders) -> pa.Array:
    """-9999 is a placeholder in any unit, and is known by its value as written. A range holds in one unit only."""
    values = numbers(column)[0]
    single = Placeholders([(low, high) for low, high in learnt.ranges if np.isclose(low, high, 1e-6, 0)])
    with np.errstate(all="ignore"):
        return pa.array(to_unit(values), mask=single.mask(values))


class SurveyColumns:
    """A survey's columns under the labelled table's names and in its units. Refuses what the header shows wrong."""

    def __init__(
        self, source: Source, keys: ApplyKeys, needed: Sequence[str], optional: Sequence[str], units: dict[str, str]
    ) -> None:
        self.keep = list(dict.fromkeys(map(source.column, keys.keep)))
        self.lacking = [name for name in optional if not source.find(name)]
        self.names = {name: source.column(name) for name in (*needed, *optional) if name not in self.lacking}
        declared = declared_units(source, keys.units)
        found = {name: converter(source, own, declared.get(own), units.get(name)) for name, own in self.names.items()}
        self.converters = {name: each for name, each in found.items() if each}

    def inputs(self, batch: Batch, placeholders: dict[str, Placeholders]) -> Batch:
        columns = {name: batch[own] for name, own in self.names.items()}
        for name, to_unit in self.converters.items():
            columns[name] = _converted(columns[name], to_unit, placeholders.get(name, Placeholders()))
        return columns


class Scoring:
    def __init__(self, champion: Champion, source: Source, keys: ApplyKeys, workers: int = 1) -> None:
        if keys.positive_fraction is not None:
            champion.task.require_threshold("positive_fraction")
        self.champion, self.source, self.fraction, self.workers = champion, source, keys.positive_fraction, workers
        recipe = champion.recipe
        self.columns = SurveyColumns(source, keys, recipe.inputs, recipe.optional, recipe.units)
        self.totals, self.reasons = Counter[str](), Counter[str]()

    def batches(self) -> Iterator[Batch]:
        """A table with no rows still gives one, so that its result has its columns."""
        names = [*self.columns.names.values(), *self.columns.keep]
        batches = self.source.batches(names)
        yield next(batches, dict.fromkeys(names, pa.nulls(0)))
        yield from batches

    def inputs(self, batch: Batch) -> Batch:
        return self.columns.inputs(batch, self.champion.recipe.placeholders)

    def _score(self, kinds: dict[str, Kind], batch: Batch) -> pa.Table:
        table = self.champion.score(self.inputs(batch), self.fraction)
        taken = {name.casefold() for name in table.column_names}
        for name in reversed(self.columns.keep):
            title = name
            while title.casefold() in taken:
                title = f"input_{title}"
            taken |= {title.casefold()} if title != name else set()
            table = table.add_column(0, title, convert(batch[name], kinds[name]))
        return table

    def _tables(self, sampled: bool) -> Iterator[pa.Table]:
        keep = self.columns.keep
        seen = islice(self.source.batches(keep), 1 if sampled else None) if keep else ()
        score = partial(self._score, settle_kinds(keep, seen, self.source.typed, whole=not sampled))
        self.totals.clear()
        self.reasons.clear()
        threads = all(member.suits_threads for member in self.champion.members)
        for table in ordered_map(score, self.batches(), self.workers, fork=not threads):
            self.totals["rows"] += len(table)
            for flag in sorted({"selected", "outside_training"} & set(table.column_names)):
                self.totals[flag] += pc.sum(table[flag]).as_py() or 0
            for each in table["reason"].drop_null().value_counts().to_pylist():
                self.reasons[each["values"]] += each["counts"]
            yield table

    def into(self, consume: Callable[[Iterator[pa.Table]], T]) -> T:
        """The first rows nearly always tell the kept columns' types. Where they do not, it starts again."""
        try:
            return consume(self._tables(sampled=True))
        except Misfit:
            return consume(self._tables(sampled=False))

    def account(self) -> dict[str, Any]:
        lacking = [
            f"The survey has no column '{name}', so `where` was not checked on it." for name in self.columns.lacking
        ]
        return {
            "sources": [str(self.source.path)],
            **self.totals,
            "not_scored": self.reasons,
            "simulated": self.champion.simulated,
            "positive_fraction": self.fraction,
            "operating_point": self.champion.rule.operating_point(self.fraction),
            "warnings": lacking + self.source.remarks(),
        }

"""Put one table of a survey through the champion, a batch at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.catalogues.cells import numbers
from skysieve.catalogues.kept import Kind, Misfit, beside, convert, settle_kinds
from skysieve.catalogues.source import Batch, Source
from skysieve.catalogues.tables import Needs, having
from skysieve.catalogues.units import converter, declared_units
from skysieve.champion.champion import Champion, Rows
from skysieve.config.keys import ApplyKeys
from skysieve.core.arrays import Array
from skysieve.core.errors import NoColumn
from skysieve.core.parallel import ordered_map
from skysieve.features.placeholders import Placeholders
from skysieve.features.recipe import Recipe
from skysieve.features.survey_cells import SurveyCells


def _converted(column: pa.Array, to_unit: Callable[[Array], Array], name: str, recipe: Recipe) -> pa.Array:
    """-9999 is a placeholder in any unit, and is known by its value as written. A range holds in one unit only."""
    values, learnt = numbers(column)[0], recipe.placeholders.get(name, Placeholders())
    single = Placeholders([(low, high) for low, high in learnt.ranges if np.isclose(low, high, 1e-6, 0)])
    with np.errstate(all="ignore"):
        return pa.array(np.where(single.mask(values), values, to_unit(values)))


def expected_absent(keys: ApplyKeys, inputs: Sequence[str]) -> list[str]:
    """Under the labelled table's names. One that the champion does not use is of no account."""
    listed = {name.casefold() for name in keys.absent}
    return [name for name in inputs if name.casefold() in listed]


def needs_of(keys: ApplyKeys, inputs: Sequence[str]) -> Needs:
    def needs(table: Source) -> None:
        try:
            having([name for name in inputs if name not in expected_absent(keys, inputs)])(table)
        except NoColumn as error:
            raise NoColumn(f"{error} If it is expected to lack that column, list it under `absent`.") from None

    return needs


class SurveyColumns:
    """A survey's columns under the labelled table's names and in its units. Refuses what the header shows wrong."""

    def __init__(
        self, source: Source, keys: ApplyKeys, needed: Sequence[str], optional: Sequence[str], units: dict[str, str]
    ) -> None:
        needs_of(keys, needed)(source)
        self.keep = list(dict.fromkeys(map(source.column, keys.keep)))
        self.absent = expected_absent(keys, needed)
        self.blank = [name for name in self.absent if not source.find(name)]
        if len(self.blank) == len(needed):
            raise NoColumn(f"{source.path} has none of the columns that the features are made from.")
        self.lacking = [name for name in optional if not source.find(name)]
        self.names = {name: own for name in (*needed, *optional) if (own := source.find(name))}
        declared = declared_units(source, keys.units)
        self.kept_units = {name: declared[name] for name in self.keep if name in declared}
        found = {name: converter(source, own, declared.get(own), units.get(name)) for name, own in self.names.items()}
        self.converters = {name: each for name, each in found.items() if each}

    def cells(self, batch: Batch, recipe: Recipe) -> SurveyCells:
        columns = {name: batch[own] for name, own in self.names.items()}
        for name, to_unit in self.converters.items():
            columns[name] = _converted(columns[name], to_unit, name, recipe)
        blank = pa.nulls(len(next(iter(columns.values()))), pa.float64())
        return SurveyCells(columns | dict.fromkeys(self.blank, blank), recipe)


class Scoring:
    reserved: Sequence[str] = ()  # the names of columns that are added later

    def __init__(self, champion: Champion, source: Source, keys: ApplyKeys, workers: int = 1) -> None:
        if keys.positive_fraction is not None:
            champion.task.require_threshold("positive_fraction")
        self.champion, self.source, self.fraction, self.workers = champion, source, keys.positive_fraction, workers
        recipe = champion.recipe
        self.columns = SurveyColumns(source, keys, recipe.inputs, recipe.optional, recipe.units)
        self.totals, self.reasons, self.lacked = Counter[str](), Counter[str](), Counter[str]()

    @property
    def needed(self) -> list[str]:
        return [*self.columns.names.values(), *self.columns.keep]

    def batches(self) -> Iterator[Batch]:
        """A table with no rows still gives one, so that its result has its columns."""
        batches = self.source.batches(self.needed)
        yield next(batches, dict.fromkeys(self.needed, pa.nulls(0)))
        yield from batches

    def cells(self, batch: Batch) -> SurveyCells:
        return self.columns.cells(batch, self.champion.recipe)

    def _table(self, scored: pa.Table, rows: Rows) -> pa.Table:
        return scored

    def _score(self, kinds: dict[str, Kind], batch: Batch) -> tuple[pa.Table, dict[str, int]]:
        """The scored rows, and how many lack each input."""
        rows = self.champion.rows(cells := self.cells(batch))
        table = self.champion.score(rows, cells.unlike_labelled(), self.fraction, self.columns.absent)
        kept = {name: convert(batch[name], kinds[name]) for name in self.columns.keep}
        lacked = dict(zip(self.champion.recipe.parts, np.count_nonzero(rows.lacking, 0).tolist(), strict=True))
        return self._table(beside(kept, table, self.reserved), rows), lacked

    def _tables(self, sampled: bool) -> Iterator[pa.Table]:
        keep = self.columns.keep
        seen = islice(self.source.batches(keep), 1 if sampled else None) if keep else ()
        score = partial(self._score, settle_kinds(keep, seen, self.source.typed, whole=not sampled))
        for counter in (self.totals, self.reasons, self.lacked):
            counter.clear()
        threads = all(member.suits_threads for member in self.champion.members)
        for table, lacked in ordered_map(score, self.batches(), self.workers, fork=not threads):
            self.totals["rows"] += len(table)
            self.lacked += Counter(lacked)
            self.totals["incomplete"] += len(table) - table["missing"].null_count if self.champion.takes_gaps else 0
            for each in table["reason"].drop_null().value_counts().to_pylist():
                self.reasons[each["values"]] += each["counts"]
            yield table

    def into[T](self, consume: Callable[[Iterator[pa.Table]], T]) -> T:
        """The first rows nearly always tell the kept columns' types. Where they do not, it starts again."""
        try:
            return consume(self._tables(sampled=True))
        except Misfit:
            return consume(self._tables(sampled=False))

    def account(self, parts: Sequence[Source]) -> dict[str, Any]:
        lacking = [
            f"The survey has no column '{name}', so `where` was not checked on it." for name in self.columns.lacking
        ]
        return {
            "sources": [str(each.path) for each in parts],
            **self.totals,
            "not_scored": self.reasons,
            "missing": dict(self.lacked.most_common()),
            "absent": self.columns.absent,
            "simulated": self.champion.simulated,
            "warnings": lacking + [remark for each in parts for remark in each.remarks()],
            "units": self.columns.kept_units,
        }

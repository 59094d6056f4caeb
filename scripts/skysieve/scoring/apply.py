"""The apply stage: stream one file of a survey through the champion."""

import pickle
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from tqdm import tqdm

from skysieve.demands import check_two_classes
from skysieve.errors import SieveError
from skysieve.parallel import ordered_map
from skysieve.readers.source import Batch
from skysieve.scoring.champion import Champion
from skysieve.scoring.kept import Kind, Misfit, convert, settle_kinds
from skysieve.scoring.survey import SurveyFile
from skysieve.scoring.writers import write_scored


def _or_empty(batches: Iterator[Batch], names: list[str]) -> Iterator[Batch]:
    """A tile with no rows still gives a table with its columns."""
    yield next(batches, dict.fromkeys(names, pa.nulls(0)))
    yield from batches


class _Scoring:
    def __init__(self, champion: Champion, spec: dict[str, Any], workers: int) -> None:
        self.champion, self.fraction, self.workers = champion, spec["positive_fraction"], workers
        row_filter, inputs = champion.row_filter, champion.recipe.placeholders
        self.placeholders = (row_filter.placeholders if row_filter else {}) | inputs
        self.file = SurveyFile(spec, list(inputs), row_filter.columns if row_filter else [], champion.units or {})
        self.totals, self.reasons = Counter[str](), Counter[str]()

    def _score(self, kinds: dict[str, Kind], batch: Batch) -> pa.Table:
        table = self.champion.score(self.file.inputs(batch, self.placeholders), self.fraction)
        taken = {name.casefold() for name in table.column_names}
        for name in reversed(self.file.keep):
            title = name
            while title.casefold() in taken:
                title = f"input_{title}"
            taken |= {title.casefold()} if title != name else set()
            table = table.add_column(0, title, convert(batch[name], kinds[name]))
        return table

    def tables(self, title: str, sampled: bool) -> Iterator[pa.Table]:
        """The kept columns' types are settled on the first batch if `sampled`, or else on the whole file."""
        source, keep = self.file.source, self.file.keep
        names = [*self.file.names.values(), *keep]
        seen = islice(source.batches(keep), 1 if sampled else None) if keep else ()
        kinds = settle_kinds(keep, seen, source.typed, whole=not sampled)
        self.totals.clear()
        self.reasons.clear()
        with tqdm(desc=title, total=source.rows, unit=" rows", unit_scale=True, mininterval=2) as progress:
            score, fork = partial(self._score, kinds), not self.champion.streamlined
            for table in ordered_map(score, _or_empty(source.batches(names), names), self.workers, fork):
                self.totals["rows"] += len(table)
                for flag in sorted({"selected", "outside_training"} & set(table.column_names)):
                    self.totals[flag] += pc.sum(table[flag]).as_py() or 0
                for each in table["reason"].drop_null().value_counts().to_pylist():
                    self.reasons[each["values"]] += each["counts"]
                progress.update(len(table))
                yield table

    def account(self) -> dict[str, Any]:
        source = self.file.source
        lacking = [
            f"The survey has no column '{name}', so `where` was not checked on it." for name in self.file.lacking
        ]
        return {
            "sources": [str(source.path)],
            **self.totals,
            "not_scored": self.reasons,
            "simulated": self.champion.simulated,
            "positive_fraction": self.fraction,
            "operating_point": self.champion.operating_point(self.fraction),
            "warnings": lacking + source.remarks(),
        }


def apply(spec: dict[str, Any], scorer: Path, workers: int) -> None:
    out = Path(spec["out"])
    champion: Champion = pickle.loads(scorer.read_bytes())
    if spec["positive_fraction"] is not None:
        check_two_classes("positive_fraction", champion.class_names)
    scoring = _Scoring(champion, spec, workers)

    def account() -> dict[str, Any]:
        if not scoring.totals["rows"] and not spec["is_tile"]:
            raise SieveError(f"{spec['path']} is an empty table: it has no rows.")
        return scoring.account()

    try:  # the first rows nearly always tell the kept columns' types, which spares a pass through the file
        write_scored(scoring.tables(out.name, sampled=True), account, out)
    except Misfit:
        write_scored(scoring.tables(out.name, sampled=False), account, out)

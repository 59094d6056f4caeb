"""Turn a survey's first scores into its final columns, once its shares and thresholds are known."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skysieve.champion.champion import spread
from skysieve.core.arrays import Array
from skysieve.stats.shares import reweigh
from skysieve.surveys.estimate import Cut, Estimate
from skysieve.surveys.pieces import IN_TRAINING, Part


@dataclass
class Decided:
    part: Part
    probabilities: Array  # rows x classes, with 0 for a row that has no score
    selected: dict[int, Array]  # by class


@dataclass
class Decisions:
    estimate: Estimate | None  # None if no row has a score
    cuts: dict[int, Cut]
    training_rows: Array | None  # rising

    def _selected(self, probabilities: Array, scored: Array) -> dict[int, Array]:
        assert self.estimate
        if self.estimate.champion.rule.points():
            return {label: (probabilities[:, label] >= cut.threshold) & scored for label, cut in self.cuts.items()}
        likeliest = probabilities.argmax(axis=1)
        return {label: (likeliest == label) & scored for label in self.cuts}

    def __call__(self, part: Part) -> Decided:
        if not self.estimate:
            return Decided(part, np.zeros((len(part.rows), 1)), {})
        task = part.champion.task
        probabilities = task.by_class(task.read(part.table))
        if (self.estimate.factors != 1).any():
            probabilities = reweigh(probabilities, self.estimate.factors)
        probabilities = probabilities if part.scored.all() else np.nan_to_num(probabilities)
        return Decided(part, probabilities, self._selected(probabilities, part.scored))

    def table(self, decided: Decided) -> pa.Table:
        part, table = decided.part, decided.part.table
        if not self.estimate:
            return table
        rows, scored = (slice(None), None) if part.scored.all() else (part.scored, part.scored)
        selected = {label: each[rows] for label, each in decided.selected.items()}
        changed = part.champion.task.decided(decided.probabilities[rows], selected)
        columns = {name: spread(column, scored) for name, column in changed.items()}
        if self.estimate.has_unsupported_rows:
            unsupported = spread(self.estimate.contest.unsupported(part.X[rows]), scored)
            columns["outside_training"] = pc.or_(table["outside_training"], unsupported)
        for name in set(columns) & set(table.column_names):
            table = table.set_column(table.column_names.index(name), name, columns[name])
        if self.training_rows is not None and len(self.training_rows):
            nearest = self.training_rows.take(np.searchsorted(self.training_rows, part.rows), mode="clip")
            table = table.append_column(IN_TRAINING, pa.array(nearest == part.rows))
        return table

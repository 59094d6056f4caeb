"""The chosen model, from a catalogue's raw columns to the columns of a scored table."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.champion.coverage import Coverage
from skysieve.champion.member import Member
from skysieve.champion.understudy import Understudy
from skysieve.core.arrays import Array, in_blocks, interleaved
from skysieve.core.declared import declared
from skysieve.core.patterns import patterns_of
from skysieve.features.recipe import Recipe
from skysieve.features.survey_cells import SurveyCells
from skysieve.models.library_forms import Compilable
from skysieve.models.scatter import Scatter
from skysieve.tasks.blend import Blend
from skysieve.tasks.task import Labels, Prediction, Rule, Task

BLOCK_ROWS = 32_768
DENSITY_ROWS = 4096  # a density is some hundred numbers, so only a few are held at a time


def spread(column: Array | Labels, scored: Array | None) -> pa.Array:
    """From the rows that were scored to all of them, with nulls between."""
    if isinstance(column, Labels):
        return pa.array(column.names).take(spread(column.codes, scored))
    if scored is None:
        return pa.array(column)
    values = np.zeros(len(scored), column.dtype)
    values[scored] = column
    return pa.array(values, mask=~scored)


@dataclass
class Rows:
    """A batch as the models take it."""

    X: Array
    lacking: Array  # rows x the recipe's parts
    reason: pa.Array  # why a row cannot be scored, or null

    @property
    def scored(self) -> Array | None:
        """None if all are."""
        return None if self.reason.null_count == len(self.X) else self.reason.is_null().to_numpy(False)

    def usable(self) -> tuple[Array, Array]:
        if (scored := self.scored) is None:
            return self.X, self.lacking
        return self.X.T.compress(scored, axis=1).T, self.lacking.T.compress(scored, axis=1).T


def _listed(lacking: Array, parts: list[str]) -> pa.Array:
    """What each row lacks, in words, or null."""
    incomplete: Any = lacking.any(axis=1)
    patterns, which = patterns_of(lacking[incomplete])
    names = [", ".join(compress(parts, each)) for each in patterns.tolist()]
    return spread(Labels(names, which), incomplete) if names else pa.nulls(len(lacking), pa.string())


@declared("champion")
@dataclass
class Champion:
    task: Task
    recipe: Recipe
    coverage: Coverage  # of the recipe's `measures`
    members: list[Member]
    blend: Blend | None
    calibration: list[Any]
    rule: Rule
    simulated: bool
    takes_gaps: bool = False  # models of formats 1 and 2 do not
    understudy: Understudy | None = None
    typical: Array | None = None  # rows that explanations start from
    scatter: Scatter | None = None  # of a blend of fitted values

    @property
    def every_member(self) -> list[Member]:
        return self.members + (self.understudy.members if self.understudy else [])

    def expect_many_calls(self) -> None:
        """The compiled loops take a second to load, which one small table would not repay."""
        for form in (member.form for member in self.every_member if isinstance(member.form, Compilable)):
            form.fewest_rows = 1

    def raw(self, X: Array) -> Prediction:
        predictions = [member.predict(self.task, X) for member in self.members]
        blended = self.blend(self.task, predictions) if self.blend else predictions[0]
        return self.task.scattered(blended, self.scatter, X)

    def _calibrated(self, X: Array) -> Array:
        return self.task.calibrated(self.raw(X), self.calibration).values

    def withheld(self, lacking: Array, absent: Collection[str] = ()) -> Array:
        """The gaps that send a row to the understudy."""
        if not self.understudy:
            return lacking & False
        return lacking & (self.understudy.unfamiliar | [part in absent for part in self.recipe.parts])

    def no_prediction(self) -> Prediction:
        """Estimators refuse no rows at all, so one made-up row gives the shape."""
        return self.task.prediction(self._calibrated(np.zeros((1, len(self.units))))[:0])

    def routed(self, X: Array, withheld: Array) -> Prediction:
        """Calibrated."""
        if not len(X):
            return self.no_prediction()
        if not ((understudy := self.understudy) and withheld.any()):
            return self.task.prediction(in_blocks(self._calibrated, X, BLOCK_ROWS))
        unlike: Any = withheld.any(axis=1)
        rows = unlike.nonzero()[0]
        stood_in = in_blocks(lambda at: understudy(self.task, X[at], withheld[at]).values, rows, BLOCK_ROWS)
        others = self.routed(X[~unlike], withheld[~unlike]).values
        return self.task.prediction(interleaved([stood_in, others], [unlike, ~unlike]))

    def predict(self, X: Array, lacking: Array, absent: Collection[str] = ()) -> Prediction:
        return self.routed(X, self.withheld(lacking, absent))

    def decided(self, prediction: Prediction, fraction: float | None = None) -> dict[str, Array | Labels]:
        """The task's columns, by the saved thresholds."""
        prediction, chosen = self.rule.decide(prediction, fraction)
        points, scores = self.rule.points(fraction), self.task.by_class(prediction.values)
        selected = {label: scores[:, label] >= point["threshold"] for label, point in points.items()}
        return self.task.columns(prediction, chosen) | self.task.selections(selected)

    def _columns(self, X: Array, withheld: Array, fraction: float | None) -> dict[str, Any]:
        if not self.task.pools_densities or len(X) <= DENSITY_ROWS:
            return self.decided(self.routed(X, withheld), fraction)
        blocks = (slice(start, start + DENSITY_ROWS) for start in range(0, len(X), DENSITY_ROWS))
        parts = [self._columns(X[rows], withheld[rows], fraction) for rows in blocks]
        return {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}

    @cached_property
    def units(self) -> Array:
        """What each column of the matrix is divided by, so that single precision can hold it."""
        found = np.ones(len(self.recipe.names))
        for each in (member.preparation for member in self.members):
            found[each.numbers] = 1.0 if each.scaling.unit is None else each.scaling.unit
        return found

    def _too_large(self, X: Array) -> Any:
        """For trees, which work in single precision."""
        size, largest = np.abs(X), float(np.finfo(np.float32).max) * self.units
        return np.fmax.reduce(size, axis=None, initial=0) >= largest.min() and (size >= largest).any(axis=1)

    def rows(self, cells: SurveyCells) -> Rows:
        X, lacking = self.recipe.matrix(cells)
        inputs, parts = self.recipe.inputs, self.recipe.parts
        reasons = [f"{'missing' if part in inputs else 'undefined'} {part}" for part in parts]
        reasons += ["not detected", "value too large"]
        reason = np.where(self._too_large(X), len(reasons) - 1, np.full(len(X), -1, np.int16))
        if (gaps := np.isnan(X)).any():
            lost = ~self.recipe.has_any(X) if self.takes_gaps else gaps.any(axis=1)
            reason[lost] = np.where(lacking[lost].any(axis=1), lacking[lost].argmax(axis=1), len(parts))
        for name in (each for each in inputs if each in cells.text and each not in self.recipe.levels):
            reason[cells.text[name] & (reason == inputs.index(name))] = len(reasons)
            reasons.append(f"text in {name}")
        return Rows(X, lacking, pa.array(reasons).take(pa.array(reason, mask=reason < 0)))

    def score(self, rows: Rows, unwanted: Any, fraction: float | None = None, absent: Collection[str] = ()) -> pa.Table:
        """A row for each input row. One that cannot be scored gets nulls and a reason. `unwanted` are marked."""
        (X, lacking), scored = rows.usable(), rows.scored
        unwanted = np.broadcast_to(unwanted, len(rows.X))
        found = self._columns(X, self.withheld(lacking, absent), fraction)
        outside = self.coverage.excludes(self.recipe.measures(X))
        found["outside_training"] = outside | (unwanted if scored is None else unwanted[scored])
        result = {name: spread(column, scored) for name, column in found.items()} | {"reason": rows.reason}
        if self.simulated:
            result["training_data"] = pa.repeat("simulated", len(rows.X))
        if self.takes_gaps:
            result["missing"] = _listed(rows.lacking, self.recipe.parts)
        return pa.table(result)

"""The chosen model, from a catalogue's raw columns to the columns of a scored table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from skysieve.champion.coverage import Coverage
from skysieve.champion.member import Member
from skysieve.core.arrays import Array, in_blocks
from skysieve.core.declared import declared
from skysieve.features.recipe import Recipe, SurveyCells
from skysieve.stats.calibration import Curve
from skysieve.tasks.blend import Blend
from skysieve.tasks.task import Labels, Prediction, Rule, Task

BLOCK_ROWS = 32_768


def _spread(column: Array | Labels, scored: Array | None) -> pa.Array:
    """From the rows that were scored to all of them, with nulls between."""
    if isinstance(column, Labels):
        return pa.array(column.names).take(_spread(column.codes, scored))
    if scored is None:
        return pa.array(column)
    values = np.zeros(len(scored), column.dtype)
    values[scored] = column
    return pa.array(values, mask=~scored)


@declared("champion")
@dataclass
class Champion:
    task: Task
    recipe: Recipe
    coverage: Coverage
    members: list[Member]
    blend: Blend | None
    calibration: list[Curve]
    rule: Rule
    simulated: bool

    def raw(self, X: Array) -> Prediction:
        predictions = [self.task.from_estimator(member(X)) for member in self.members]
        return self.blend(self.task, predictions) if self.blend else predictions[0]

    def predict(self, X: Array) -> Prediction:
        """Calibrated. Estimators refuse no rows at all, so one made-up row then gives the shape."""
        if not len(X):
            return self.predict(self.coverage.box[0][None])[np.zeros(0, int)]
        values = in_blocks(lambda rows: self.task.calibrated(self.raw(rows), self.calibration).values, X, BLOCK_ROWS)
        return self.task.prediction(values)

    def _largest(self) -> Array | float:
        """Trees work in single precision, on features that have been divided by their unit."""
        unit = max(self.members, key=lambda member: member.n_features).scaling.unit
        return float(np.finfo(np.float32).max) * (1.0 if unit is None else unit)

    def features(self, cells: SurveyCells) -> tuple[Array, pa.Array]:
        """The feature matrix, and for each row the reason why it cannot be scored, or null."""
        X, reason = self.recipe.matrix(cells)
        reasons, largest = [*self.recipe.reasons, "value too large"], self._largest()
        if not np.abs(X).max(initial=0) < np.min(largest):
            reason[(reason < 0) & (np.abs(X) >= largest).any(axis=1)] = len(reasons) - 1
        for name in (each for each in self.recipe.inputs if each in cells.text):
            reason[cells.text[name] & (reason == self.recipe.inputs.index(name))] = len(reasons)
            reasons.append(f"text in {name}")
        return X, pa.array(reasons).take(pa.array(reason, mask=reason < 0))

    def score(self, columns: Mapping[str, pa.Array], positive_fraction: float | None = None) -> pa.Table:
        """A row for each input row. One that cannot be scored gets nulls and a reason."""
        X, reason = self.features(cells := SurveyCells(columns, self.recipe))
        unwanted = np.broadcast_to(self.recipe.fails_where(cells), len(X))
        if (scored := None if reason.null_count == len(X) else reason.is_null().to_numpy(False)) is not None:
            X, unwanted = X.T.compress(scored, axis=1).T, unwanted[scored]
        found = self.task.columns(*self.rule.decide(self.predict(X), positive_fraction))
        found["outside_training"] = self.coverage.excludes(X) | unwanted
        result = {name: _spread(column, scored) for name, column in found.items()} | {"reason": reason}
        if self.simulated:
            result["training_data"] = pa.repeat("simulated", len(reason))
        return pa.table(result)

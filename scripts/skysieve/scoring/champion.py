"""The chosen model, from a catalogue's raw columns to probabilities and decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.arrays import Array, in_blocks
from skysieve.data.features import Recipe
from skysieve.models.fitted import Member
from skysieve.readers.cells import numbers
from skysieve.scoring.row_filter import RowFilter
from skysieve.stats.blend import Blend
from skysieve.stats.calibration import Calibrator
from skysieve.stats.coverage import Coverage
from skysieve.stats.threshold import Cuts, shift_prior


@dataclass
class Champion:
    recipe: Recipe
    coverage: Coverage
    class_names: list[str]  # empty for regression
    members: Sequence[Member]
    blend: Blend | None
    calibrator: Calibrator | None
    cuts: Cuts | None  # of two classes only
    goal: dict[str, float]
    simulated: bool
    row_filter: RowFilter | None = None
    units: dict[str, str] | None = None  # of the labelled table's columns

    def streamline(self) -> "Champion":
        """The same champion, in its quickest form for a survey."""
        from skysieve.models.streamline import streamline

        return replace(self, members=list(map(streamline, self.members)))

    @property
    def streamlined(self) -> bool:
        return all(member.streamlined for member in self.members)

    def raw(self, X: Array) -> Array:
        scores = [member(X) for member in self.members]
        return self.blend(scores) if self.blend else scores[0]

    def predict(self, X: Array) -> Array:
        """Calibrated probabilities, or the fitted values of a regression."""
        return self.calibrator(self.raw(X)) if self.calibrator else self.raw(X)

    def _predict_in(self, cell: Array, X: Array) -> Array:
        if self.streamlined:
            return in_blocks(self.predict, X, 32_768)
        # Rows that lie close together take the same branches of a tree, which the processor then foresees.
        order = np.argsort(cell)
        ordered = self.predict(X[order])
        values = np.empty_like(ordered)
        values[order] = ordered
        return values

    def operating_point(self, positive_fraction: float | None = None) -> dict[str, Any] | None:
        return self.cuts.choose(self.goal, positive_fraction) if self.cuts else None

    @cached_property
    def _thresholds(self) -> dict[float | None, float]:
        """By positive fraction. A large study has as many cuts to choose among as a batch has rows."""
        return {}

    @property
    def _largest(self) -> Array | float:
        """Trees work in single precision, on features that have been divided by their unit."""
        unit = max(self.members, key=lambda member: member.fitted.n_features).fitted.scaler.unit
        return float(np.finfo(np.float32).max) * (1.0 if unit is None else unit)

    def _answers(self, values: Array, absent: Array | None, fraction: float | None) -> dict[str, pa.Array]:
        if self.cuts:
            probability = shift_prior(values, self.cuts.odds_factor(fraction))
            if fraction not in self._thresholds:
                self._thresholds[fraction] = self.cuts.choose(self.goal, fraction)["threshold"]
            selected = probability >= self._thresholds[fraction]
            return {
                "probability": pa.array(probability, mask=absent),
                "selected": pa.array(selected, mask=absent),
            }
        if not self.class_names:
            return {"prediction": pa.array(values, mask=absent)}
        return {
            "prediction": pa.array(self.class_names).take(pa.array(values.argmax(axis=1), mask=absent)),
            "probability": pa.array(values.max(axis=1), mask=absent),
        } | {f"probability_{name}": pa.array(values[:, k], mask=absent) for k, name in enumerate(self.class_names)}

    def score(self, columns: Mapping[str, pa.Array], positive_fraction: float | None = None) -> pa.Table:
        """A row for each input row. One that cannot be scored gets nulls and a reason."""
        parsed = {name: numbers(columns[name]) for name in self.recipe.placeholders}
        X, lacking = self.recipe.matrix({name: values for name, (values, _) in parsed.items()})
        reasons = [*self.recipe.reasons, *(f"text in {name}" for name in parsed), "value too large"]
        for index, (_, text) in enumerate(parsed.values()):
            if text is not None:
                lacking[text & (lacking == index)] += len(parsed)
        if not np.abs(X).max(initial=0) < np.min(self._largest):
            lacking[(lacking < 0) & (np.abs(X) >= self._largest).any(axis=1)] = len(reasons) - 1
        good = lacking < 0
        absent, usable = (None, X) if good.all() else (~good, X.T.compress(good, axis=1).T)
        values = np.zeros((len(X), len(self.class_names)) if len(self.class_names) > 2 else len(X), order="F")
        outside = np.zeros(len(X), bool)
        if len(usable):
            rows = slice(None) if absent is None else good
            cell, outside[rows] = self.coverage.locate(usable)
            values[rows] = self._predict_in(cell, usable)
        if self.row_filter:
            outside |= self.row_filter.fails(columns)
        result = self._answers(values, absent, positive_fraction)
        result["outside_training"] = pa.array(outside, mask=absent)
        result["reason"] = pa.array(reasons).take(pa.array(lacking, mask=good))
        if self.simulated:
            result["training_data"] = pa.repeat("simulated", len(X))
        return pa.table(result)

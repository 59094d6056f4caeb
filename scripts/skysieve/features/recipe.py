"""From a catalogue's columns to the feature matrix, in the same way for training and for scoring."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.features.detection import Limit
from skysieve.features.evaluation import Cells
from skysieve.features.expressions import Expression
from skysieve.features.placeholders import Placeholders


class Table(Cells, Protocol):
    def written(self, name: str) -> Array:
        """The numbers with their placeholders still in."""

    def codes(self, name: str, levels: list[str]) -> Array: ...


class _AtLimits:
    """A table in which each non-detection stands at its band's limit, so that colours made from it are limits too."""

    def __init__(self, table: Table, limits: dict[str, list[Limit]]) -> None:
        self.table, self.labels, self.is_measured = table, table.labels, table.is_measured
        self.undetected: dict[str, Array] = {}  # of the columns that have any
        self._values: dict[str, Array] = {}
        for name, own in limits.items():
            for limit in own if np.isnan(table.numbers(name)).any() else ():
                if (marked := limit.marks(table.written(name), table.numbers(name))).any():
                    self._values[name] = np.where(marked, limit.value, self.numbers(name))
                    self.undetected[name] = marked | self.undetected.get(name, False)

    def numbers(self, name: str) -> Array:
        return self._values[name] if name in self._values else self.table.numbers(name)

    def exact(self, name: str) -> Array:
        return self._values[name] if name in self._values else self.table.exact(name)


@declared("recipe")
@dataclass
class Recipe:
    """The matrix has the features, then the errors of their columns, then a flag for each of `flagged`."""

    features: list[Expression]
    placeholders: dict[str, Placeholders]  # of every column that is read as numbers
    units: dict[str, str]
    where: Expression | None
    target: str
    levels: dict[str, list[str]] = field(default_factory=dict)  # of each category
    errors: dict[str, str] = field(default_factory=dict)
    limits: dict[str, list[Limit]] = field(default_factory=dict)
    flagged: list[str] = field(default_factory=list)  # the columns in which the training rows had non-detections

    @cached_property
    def measurements(self) -> list[str]:
        return list(dict.fromkeys(name for feature in self.features for name in feature.columns))

    @cached_property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys([*self.measurements, *self.errors.values()]))

    @property
    def optional(self) -> list[str]:
        """The columns that only `where` needs, less the target."""
        return [name for name in (self.where.columns if self.where else ()) if name not in (*self.inputs, self.target)]

    @property
    def _columns(self) -> list[tuple[str, str]]:
        """Of the matrix: what kind each is, and of which feature or input."""
        kinds = {"": [each.text for each in self.features], "error of ": self.errors, "undetected ": self.flagged}
        return [(kind, name) for kind, names in kinds.items() for name in names]

    @cached_property
    def names(self) -> list[str]:
        return [kind + name for kind, name in self._columns]

    def _is_category(self, feature: Expression) -> bool:
        return feature.is_column and feature.columns[0] in self.levels

    @property
    def levels_by_place(self) -> dict[int, list[str]]:
        return {at: self.levels[each.columns[0]] for at, each in enumerate(self.features) if self._is_category(each)}

    @property
    def categories(self) -> list[int]:
        """The matrix's columns that hold codes and no measure."""
        return [*self.levels_by_place, *range(len(self.names) - len(self.flagged), len(self.names))]

    @cached_property
    def _formulas(self) -> list[int]:
        """The features that can be undefined although their columns are there."""
        return [index for index, each in enumerate(self.features) if not (each.is_column or each.is_difference)]

    @cached_property
    def parts(self) -> list[str]:
        """What a row can lack: an input, or the value of a formula."""
        return [*self.inputs, *(self.features[index].text for index in self._formulas)]

    def uses(self) -> Array:
        """Parts x the matrix's columns: which of those cannot be had without the part."""
        needs = [[each.text, *each.columns] for each in self.features]
        needs += [*map(list, self.errors.items()), *([name] for name in self.flagged)]
        return np.array([[part in needed for needed in needs] for part in self.parts])

    def only(self, texts: Sequence[str]) -> Recipe:
        """These features, with what goes with their columns."""
        by_text = {each.text: each for each in self.features}
        features = [by_text[text] for text in texts]
        used = {name for feature in features for name in feature.columns}
        return replace(
            self,
            features=features,
            levels={name: each for name, each in self.levels.items() if name in used},
            errors={name: each for name, each in self.errors.items() if name in used},
            limits={name: each for name, each in self.limits.items() if name in used},
            flagged=[name for name in self.flagged if name in used],
        )

    def places_of(self, narrower: Recipe) -> list[int]:
        """Where the columns of its matrix are in this one's."""
        place = {name: index for index, name in enumerate(self._columns)}
        return [place[name] for name in narrower._columns]

    def _feature(self, feature: Expression, table: Table, bounded: _AtLimits) -> Array:
        if self._is_category(feature):
            return table.codes(feature.columns[0], self.levels[feature.columns[0]])
        values = feature.values(bounded)
        if feature.columns[1:] and all(name in bounded.undetected for name in feature.columns):
            # Two limits set no bound on their difference.
            return np.where(np.all([bounded.undetected[name] for name in feature.columns], axis=0), np.nan, values)
        return values

    def _lacking(self, X: Array, table: Table, bounded: _AtLimits) -> Array:
        codes = {self.features[at].columns[0]: X[:, at] for at in self.levels_by_place}
        found = {name: np.isnan(codes[name] if name in codes else bounded.numbers(name)) for name in self.inputs}
        for error in set(self.errors.values()) - set(self.measurements):  # only a measurement can lack its error
            found[error] &= np.any([table.is_measured(name) for name, own in self.errors.items() if own == error], 0)
        undefined = [
            np.isnan(X[:, at]) & ~np.any([found[name] for name in self.features[at].columns], axis=0)
            for at in self._formulas
        ]
        return np.array([*found.values(), *undefined]).T

    def matrix(self, table: Table) -> tuple[Array, Array]:
        """The matrix, with NaN for a gap; and rows x `parts`, true for those that the row lacks."""
        bounded = _AtLimits(table, self.limits)
        columns = [self._feature(each, table, bounded) for each in self.features]
        columns += [np.where(table.is_measured(name), table.numbers(own), np.nan) for name, own in self.errors.items()]
        columns += [bounded.undetected.get(name, np.zeros(len(columns[0]))) for name in self.flagged]
        X = np.array(columns, float).T
        if np.isfinite(X).all():
            return X, np.zeros((len(self.parts), len(X)), bool).T
        X[np.isinf(X)] = np.nan
        return X, self._lacking(X, table, bounded)

    def is_first_undetected(self, table: Table) -> Any:
        """The rows that are undetected in a band in which no training row was."""
        unflagged = {name: own for name, own in self.limits.items() if name not in self.flagged}
        return np.any(list(_AtLimits(table, unflagged).undetected.values()), axis=0)

    def measures(self, X: Array) -> Array:
        """The features that are no categories, or one column of zeros if all are."""
        if not self.levels_by_place:
            return X[:, : len(self.features)]
        numbers = [at for at in range(len(self.features)) if at not in self.levels_by_place]
        return X[:, numbers] if numbers else np.zeros((len(X), 1))

    def has_any(self, X: Array) -> Array:
        """The rows that can be used and scored."""
        return np.logical_not(np.isnan(X[:, : len(self.features)]).all(axis=1))

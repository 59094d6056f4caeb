"""From a catalogue's columns to the feature matrix, in the same way for training and for scoring."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from skysieve.arrays import Array
from skysieve.data.placeholders import Placeholders
from skysieve.errors import SieveError
from skysieve.readers.source import Source


def resolve(source: Source, feature: str) -> list[str]:
    """The column of that name if there is one, or else the two columns that it is the difference of."""
    if column := source.find(feature):
        return [column]
    halves = [(feature[: cut.start()], feature[cut.end() :]) for cut in re.finditer("[-\u2212\u2013]", feature)]
    pairs = [[a, b] for x, y in halves if (a := source.find(x)) and (b := source.find(y))]
    if len(pairs) > 1:
        raise SieveError(f"The feature '{feature}' could mean " + " or ".join(f"'{a}' - '{b}'" for a, b in pairs))
    if pairs:
        return pairs[0]
    # Name the half that is wrong, if only one is.
    absent = [y if source.find(x) else x for x, y in halves if source.find(x) or source.find(y)]
    return [source.column(absent[0].strip() if absent else feature)]


@dataclass
class Recipe:
    features: dict[str, list[str]]  # name -> its column, or the two that it is the difference of
    placeholders: dict[str, Placeholders]  # by column

    def matrix(self, columns: Mapping[str, Array]) -> tuple[Array, Array]:
        """The features, and for each row the index of its first column with no value, or -1."""
        rows = len(next(iter(columns.values())))
        X, lacking = np.empty((rows, len(self.features)), order="F"), np.full(rows, -1, np.int16)
        for index, name in reversed(list(enumerate(self.placeholders))):
            lacking[self.placeholders[name].mask(columns[name])] = index
        with np.errstate(invalid="ignore"):
            for index, parts in enumerate(self.features.values()):
                X[:, index] = columns[parts[0]] - columns[parts[1]] if len(parts) == 2 else columns[parts[0]]
        return X, lacking

    @property
    def reasons(self) -> list[str]:
        return [f"missing {name}" for name in self.placeholders]

"""A model's grid as a list of fits."""

import json
import math
from dataclasses import dataclass
from itertools import product
from typing import Any

from skysieve.config.keys import MAIN_SET, Section
from skysieve.config.models import Model, Params, lookup
from skysieve.core.files import canonical

SWEPT = {"neighbours": "n_neighbors", "stages": "n_estimators", "rounds": "n_estimators"}
LEAN_ROWS, LEAN_WIDTH = 12_000, 30


@dataclass
class Bundle:
    """Grid points that one fit serves, with their places in the model's whole list of candidates."""

    feature_set: str
    n_features: int
    points: list[Params]
    places: list[int]


class Grid(Section):
    """An entry of `models`, with nothing left to defaults."""

    name: str
    estimator: str  # a name of the table, or an import path
    axes: dict[str, list[Any]]
    n_features: list[int]
    rival_sets: dict[str, int] = {}  # how many features each has
    lean: dict[str, list[Any]] = {}  # a default model's other values, for a table that is small and wide
    jobs: int = 1

    @property
    def model(self) -> Model:
        return lookup(self.estimator)

    @property
    def swept_key(self) -> str | None:
        return SWEPT.get(self.model.sweep or "")

    @property
    def points(self) -> int:
        return math.prod(map(len, self.axes.values()))

    @property
    def size(self) -> int:
        return self.points * (len(self.n_features) + len(self.rival_sets))

    def for_table(self, rows: int, columns: int, outputs: int) -> Grid:
        """Few rows cannot feed fine bins and long boosting, whose cost grows with the columns and the classes."""
        is_lean = rows < LEAN_ROWS and columns * outputs >= LEAN_WIDTH
        return self.model_copy(update={"axes": as_axes(self.axes | self.lean)}) if is_lean else self

    def off_centre(self, place: int) -> float:
        """How far a candidate is from the middle of those of its feature set."""
        own = self.points * len(self.n_features)
        return abs(place - own / 2) if place < own else abs(place % self.points - self.points / 2)

    def bundles(self) -> list[Bundle]:
        key, found = self.swept_key, dict[str, Bundle]()
        counts = {MAIN_SET: self.n_features} | {name: [size] for name, size in self.rival_sets.items()}
        every: Any = (each for name, own in counts.items() for each in product([name], *self.axes.values(), own))
        for place, (feature_set, *values, n_features) in enumerate(every):
            point = dict(zip(self.axes, values, strict=True))
            # A value that is no count is fitted alone, so that the estimator refuses it and spares the rest.
            shares = key in point and type(point[key]) is int and point[key] > 0
            shares &= point.get("boosting_type", "gbdt") == "gbdt"  # dart's later rounds change its earlier trees
            rest = canonical([feature_set, n_features, point | {str(key): "shared"} if shares else point])
            bundle = found.setdefault(rest, Bundle(feature_set, n_features, [], []))
            bundle.points.append(point)
            bundle.places.append(place)
        return list(found.values())


def as_axes(written: Params) -> dict[str, list[Any]]:
    """Sorted by key, so that reordering the config changes nothing. A repeated value counts once."""
    listed = {key: value if isinstance(value, list) else [value] for key, value in sorted(written.items())}
    return {key: list({canonical(each): each for each in values}.values()) for key, values in listed.items()}


def describe(point: Params) -> str:
    return " ".join(f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in point.items())


def varying(points: list[Params]) -> list[str]:
    """The keys that tell the points apart."""
    return [key for key in points[0] if len({canonical(point[key]) for point in points}) > 1]

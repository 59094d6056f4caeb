"""A model's grid as a list of fits."""

import json
import math
from dataclasses import dataclass
from itertools import product
from typing import Any

from skysieve.config.keys import Section
from skysieve.config.models import Model, Params, lookup
from skysieve.core.files import canonical

SWEPT = {"neighbours": "n_neighbors", "stages": "n_estimators", "rounds": "n_estimators"}


@dataclass
class Bundle:
    """Grid points that one fit serves, with their places in the model's whole list of candidates."""

    n_features: int
    points: list[Params]
    places: list[int]


class Grid(Section):
    """An entry of `models`, with nothing left to defaults."""

    name: str
    estimator: str  # a name of the table, or an import path
    axes: dict[str, list[Any]]
    n_features: list[int]
    jobs: int = 1

    @property
    def model(self) -> Model:
        return lookup(self.estimator)

    @property
    def swept_key(self) -> str | None:
        return SWEPT.get(self.model.sweep or "")

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values())) * len(self.n_features)

    def bundles(self) -> list[Bundle]:
        key, found = self.swept_key, dict[str, Bundle]()
        for place, (*values, n_features) in enumerate(product(*self.axes.values(), self.n_features)):
            point = dict(zip(self.axes, values, strict=True))
            # A value that is no count is fitted alone, so that the estimator refuses it and spares the rest.
            shares = key in point and type(point[key]) is int and point[key] > 0
            shares &= point.get("boosting_type", "gbdt") == "gbdt"  # dart's later rounds change its earlier trees
            rest = canonical([n_features, point | {str(key): "shared"} if shares else point])
            bundle = found.setdefault(rest, Bundle(n_features, [], []))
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

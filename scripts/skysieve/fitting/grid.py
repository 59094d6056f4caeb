"""A model's grid as a list of fits. Nothing heavy is imported here: the Snakefile reads it."""

import json
from dataclasses import dataclass
from itertools import product
from typing import Any

from skysieve.files import canonical
from skysieve.models.table import Params, lookup

SWEPT = {"neighbours": "n_neighbors", "stages": "n_estimators", "rounds": "n_estimators"}


@dataclass
class Bundle:
    """Grid points that one fit serves, with their places in the model's whole list of candidates."""

    n_features: int
    points: list[Params]
    places: list[int]


def axes(grid: Params) -> dict[str, list[Any]]:
    """Sorted by key, so that reordering the config changes nothing. A repeated value counts once."""
    listed = {key: value if isinstance(value, list) else [value] for key, value in sorted(grid.items())}
    return {key: list({canonical(each): each for each in values}.values()) for key, values in listed.items()}


def swept_key(estimator: str) -> str | None:
    return SWEPT.get(lookup(estimator).sweep or "")


def bundles(model: dict[str, Any]) -> list[Bundle]:
    grid, key = axes(model["grid"]), swept_key(model["estimator"])
    found: dict[str, Bundle] = {}
    for place, (*values, n_features) in enumerate(product(*grid.values(), model["n_features"])):
        point = dict(zip(grid, values, strict=True))
        # A value that is no count is fitted alone, so that the estimator refuses it and spares the rest.
        shares = key in point and type(point[key]) is int and point[key] > 0
        shares &= point.get("boosting_type", "gbdt") == "gbdt"  # dart's later rounds change its earlier trees
        rest = canonical([n_features, point | {str(key): "shared"} if shares else point])
        bundle = found.setdefault(rest, Bundle(n_features, [], []))
        bundle.points.append(point)
        bundle.places.append(place)
    return list(found.values())


def describe(point: Params) -> str:
    return " ".join(f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in point.items())


def varying(points: list[Params]) -> list[str]:
    """The keys that tell the points apart."""
    return [key for key in points[0] if len({canonical(point[key]) for point in points}) > 1]

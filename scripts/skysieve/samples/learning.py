"""Learn a study's recipe. The categories' values and the bands' limits come from the training rows alone."""

from typing import Any

import numpy as np

from skysieve.core.arrays import Array
from skysieve.features.categories import levels_of
from skysieve.features.detection import Limit, find_limits
from skysieve.features.expressions import Expression
from skysieve.features.recipe import Recipe
from skysieve.samples.catalogue import Catalogue


def _limits(catalogue: Catalogue, name: str, training: Array) -> list[Limit]:
    values = catalogue.numbers(name)[training]
    if not len(detections := values[~np.isnan(values)]):
        return []
    # A 99 that the config lists under `missing` was not observed.
    overruled = any(not isinstance(each, str) and 99 <= each < 100 for each in catalogue.declared(name))
    unit, usual = catalogue.columns.units.get(name), catalogue.spec.placeholders and not overruled
    written, listed = catalogue.written(name)[training], catalogue.declared_undetected(name)
    found = find_limits(name, detections, written, unit, catalogue.is_subtracted(name), listed, usual)
    return [each.placed(detections) for each in found]


def _undetected(catalogue: Catalogue, name: str, limits: list[Limit]) -> Array:
    return np.any([each.marks(catalogue.written(name), catalogue.numbers(name)) for each in limits], axis=0)


def learn_recipe(catalogue: Catalogue, where: Expression | None, training: Array) -> Recipe:
    columns = catalogue.columns
    features = [each.parse(catalogue.kind) for each in columns.features]
    in_formulas = {name for each in features if not each.is_column for name in each.columns}
    numeric = [name for name in columns.inputs if name not in catalogue.categories or name in in_formulas]
    limits = {name: found for name in numeric if (found := _limits(catalogue, name, training))}
    # Those of the filter's columns that hold numbers have been measured already.
    placeholders = {name: catalogue.measured(name).placeholders for name in (*numeric, *columns.errors.values())}
    return Recipe(
        features=features,
        placeholders=placeholders | catalogue.placeholders(),
        units={name: unit for name, unit in columns.units.items() if name in columns.needed},
        where=where,
        target=columns.target,
        levels={name: levels_of(catalogue.count_values(name, training)) for name in catalogue.categories},
        errors=columns.errors,
        limits=limits,
        flagged=[name for name, own in limits.items() if _undetected(catalogue, name, own)[training].any()],
    )


def count_undetected(catalogue: Catalogue, recipe: Recipe) -> dict[str, dict[str, Any]]:
    """For the report, among all of the rows read."""
    rows = {name: int(_undetected(catalogue, name, own).sum()) for name, own in recipe.limits.items()}
    return {
        name: {"rows": count, "limits": [each.value for each in recipe.limits[name]]}
        for name, count in rows.items()
        if count
    }

"""A survey's own `where`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from skysieve.catalogues.source import Batch, Source
from skysieve.features.expressions import Tokens
from skysieve.features.recipe import Recipe
from skysieve.features.survey_cells import SurveyCells


def filtered(source: Source, where: str, recipe: Recipe) -> Source:
    condition = Tokens.of(where, source).parse()
    known = {own: each for name, each in recipe.placeholders.items() if (own := source.find(name))}
    recipe = replace(recipe, placeholders=known)

    def read(names: Sequence[str]) -> Iterator[Batch]:
        for batch in source.batches([*names, *condition.columns]):
            holds = np.broadcast_to(condition.holds(SurveyCells(batch, recipe)), len(batch[names[0]]))
            if holds.any():
                yield {name: batch[name].filter(holds) for name in names}

    return replace(source, read=read, rows=None)

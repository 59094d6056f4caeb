"""The kept columns that can be drawn. Whole numbers are ids and flags."""

import numpy as np
import pyarrow as pa

from skysieve.catalogues.positions import find_position
from skysieve.core.arrays import Array
from skysieve.features.placeholders import learn


def _real_numbers(table: pa.Table) -> dict[str, Array]:
    names = (field.name for field in table.schema if pa.types.is_floating(field.type))
    written = {name: table[name].to_numpy().astype(float) for name in names}
    cleaned = {name: np.where(learn(name, each).mask(each), np.nan, each) for name, each in written.items()}
    return {name: each for name, each in cleaned.items() if (each % 1 > 0).any()}


def position(table: pa.Table) -> dict[str, Array]:
    """Two columns, or none."""
    found = _real_numbers(table)
    return {name: found[name] for name in find_position(list(found)) or ()}


def besides_position(table: pa.Table) -> dict[str, Array]:
    found = _real_numbers(table)
    return {name: each for name, each in found.items() if name not in (find_position(list(found)) or ())}

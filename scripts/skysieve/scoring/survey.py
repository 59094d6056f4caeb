"""One file of a survey, as the champion's columns in the labelled table's units."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.arrays import Array
from skysieve.data.placeholders import Placeholders
from skysieve.readers.cells import numbers
from skysieve.readers.formats import open_catalogue
from skysieve.readers.source import Batch
from skysieve.readers.units import converter, declared_units
from skysieve.scoring.fits_writer import check_names


class SurveyFile:
    """Opening it refuses all that its header shows to be wrong."""

    def __init__(
        self, spec: dict[str, Any], needed: Sequence[str], optional: Sequence[str], units: dict[str, str]
    ) -> None:
        self.source = source = open_catalogue(
            Path(spec["path"]), spec["columns"], spec["table"], lambda table: list(map(table.column, needed))
        )
        self.keep = list(dict.fromkeys(map(source.column, spec["keep"])))
        if spec["out"].endswith(".fits"):
            check_names(self.keep)
        self.lacking = [name for name in optional if not source.find(name)]
        self.names = {name: source.column(name) for name in (*needed, *optional) if name not in self.lacking}
        declared = declared_units(source, spec["units"])
        found = {name: converter(source, own, declared.get(own), units.get(name)) for name, own in self.names.items()}
        self.converters = {name: convert for name, convert in found.items() if convert}

    def inputs(self, batch: Batch, placeholders: dict[str, Placeholders]) -> Batch:
        columns = {name: batch[own] for name, own in self.names.items()}
        for name, convert in self.converters.items():
            columns[name] = _converted(columns[name], convert, placeholders.get(name, Placeholders()))
        return columns


def _converted(column: pa.Array, convert: Callable[[Array], Array], learnt: Placeholders) -> pa.Array:
    """-9999 is a placeholder in any unit, and is known by its value as written. A range holds in one unit only."""
    values = numbers(column)[0]
    single = Placeholders([(low, high) for low, high in learnt.ranges if np.isclose(low, high, 1e-6, 0)])
    with np.errstate(all="ignore"):
        return pa.array(convert(values), mask=single.mask(values))

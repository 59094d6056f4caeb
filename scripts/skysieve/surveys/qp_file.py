"""Each object's p(z) as a qp ensemble of the kind `interp`, in the rows of the scored table."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skysieve.catalogues.cells import is_text
from skysieve.core.arrays import Array, round_edges
from skysieve.core.files import replacing
from skysieve.core.parallel import ordered_map
from skysieve.surveys.pieces import Part, Pieces

BLOCK_ROWS = 8192
FEWEST_STEPS, MOST_STEPS = 500, 1500
OWN_COLUMNS = {"mode": "zmode", "median": "zmedian", "odds": "odds"}  # under RAIL's names


def grid_for(sample: Part, highest: float) -> Array:
    """Past the highest labelled redshift, in steps that resolve all but the narrowest tenth of the densities."""
    low, high = (sample.table[name].to_numpy() for name in ("lo68", "hi68"))
    narrow, top = np.quantile(high - low, 0.1) / 2 if len(low) else highest, 1.2 * highest
    return round_edges(top, int(np.clip(2 * top / narrow, FEWEST_STEPS, MOST_STEPS)))


def _heights(part: Part, grid: Array) -> Array:
    """The mean density about each point, so that a peak between two points is not lost. NaN for a row with no score."""
    found, ends = np.full((len(part.rows), len(grid)), np.nan, np.float32), [0, *(grid[1:] + grid[:-1]) / 2, grid[-1]]
    prediction: Any = part.champion.routed(part.X[part.scored], part.withheld[part.scored])
    mass = np.diff(prediction.densities.cdf(np.array(ends)), axis=1).clip(0)
    found[part.scored] = mass / np.diff(ends) / (mass.sum(axis=1, keepdims=True) + 1e-30)
    return found


def _ancillary(pieces: Pieces) -> dict[str, Any]:
    """The type of each column that HDF5 can hold. It has no gaps for whole numbers or flags."""
    kinds: dict[str, Any] = {}
    for name in (each for each in [*pieces.names[: pieces.kept], *OWN_COLUMNS] if "/" not in each and each != "."):
        columns, kind = (part.table[name] for part in pieces), pieces.kinds[name].type
        if pa.types.is_floating(kind):
            kinds[name] = float
        elif is_text(pa.field(name, kind)):
            kinds[name] = f"S{max(pc.max(pc.binary_length(each)).as_py() or 1 for each in columns)}"
        elif (pa.types.is_integer(kind) or pa.types.is_boolean(kind)) and not any(each.null_count for each in columns):
            kinds[name] = kind.to_pandas_dtype()
    return {name: kind for name, kind in kinds.items() if name in OWN_COLUMNS or name not in OWN_COLUMNS.values()}


def _cells(column: Any, kind: Any) -> Array:
    return np.asarray(column.fill_null("").cast(pa.binary()) if is_text(column) else column).astype(kind)


def write_qp(pieces: Pieces, grid: Array, path: Path, workers: int) -> None:
    import h5py

    kinds = _ancillary(pieces)
    starts = ((part, start) for part in pieces for start in range(0, len(part.rows), BLOCK_ROWS))
    blocks = (part[np.arange(start, min(start + BLOCK_ROWS, len(part.rows)))] for part, start in starts)
    with replacing(path) as partial, h5py.File(partial, "w", locking=False) as file:
        file["meta/pdf_name"], file["meta/pdf_version"], file["meta/xvals"] = np.array([b"interp"]), [0], grid[None]
        file.attrs.update({"training_data": "simulated"} if pieces.champion.simulated else {})
        heights = file.create_dataset("data/yvals", (pieces.rows, len(grid)), np.float32)
        places = {name: f"ancil/{OWN_COLUMNS.get(name, name)}" for name in kinds}
        columns = {name: file.create_dataset(places[name], pieces.rows, kind) for name, kind in kinds.items()}
        threads = workers if all(member.suits_threads for member in pieces.champion.members) else 1
        for part, found in ordered_map(lambda each: (each, _heights(each, grid)), blocks, threads, fork=False):
            heights[rows := slice(part.rows[0], part.rows[-1] + 1)] = found
            for name, column in columns.items():
                column[rows] = _cells(part.table[name], kinds[name])

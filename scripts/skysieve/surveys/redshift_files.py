"""A survey of redshifts: its weights and bins, its n(z) as a table, and its part of the account."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.catalogues.cells import numbers
from skysieve.catalogues.writers import write_csv
from skysieve.config.specs import Finish
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError
from skysieve.core.files import replacing
from skysieve.core.layout import nz_of
from skysieve.surveys.comparison import Comparison
from skysieve.surveys.pieces import Part, Pieces
from skysieve.surveys.redshifts import SURVEY_ROWS, Redshifts

COLUMNS = ("n", "n_lo", "n_hi", "n_labelled")


def _weights(part: Part, kept: int, column: str | None) -> Array:
    """A row that has none counts for nothing."""
    if column is None:
        return np.ones(len(part.rows))
    names = (each for each in part.table.column_names[:kept] if re.fullmatch(f"(?i)(input_)*{re.escape(column)}", each))
    values, is_text = numbers(part.table[min(names, key=len)].combine_chunks())
    if np.any(is_text) or (values < 0).any() or np.isinf(values).any():
        raise SieveError(
            f"The weights in '{column}' must be finite numbers, and none below 0. Leave a gap, or 0, for none."
        )
    return np.nan_to_num(values)


def _counts(pieces: Pieces, bins: list[tuple[float, float]], column: str | None) -> Array:
    """Bins x (rows, their weight), of the whole survey."""
    found = np.zeros((len(bins), 2))
    for part in pieces:
        fit, weight = part.table["prediction"].to_numpy(), _weights(part, pieces.kept, column)
        found += [(inside.sum(), weight @ inside) for inside in ((fit >= low) & (fit < high) for low, high in bins)]
    return found


def _write(bins: list[dict[str, Any]], edges: Array, simulated: bool, spec: Finish) -> None:
    tables = (
        {"bin": [each["bin"]] * (len(edges) - 1), "z_lo": edges[:-1], "z_hi": edges[1:]}
        | {name: pa.array(each[name], pa.float64(), from_pandas=True) for name in COLUMNS}
        | ({"training_data": ["simulated"] * (len(edges) - 1)} if simulated else {})
        for each in bins
    )
    with replacing(nz_of(spec.out)) as partial:
        write_csv(map(pa.table, tables), partial)


def write_redshifts(pieces: Pieces, comparison: Comparison | None, spec: Finish) -> tuple[Any, dict[str, Any]]:
    """Returns what the account says of them, and what the report draws. Without a `comparison`, no row has a score."""
    ranges = {"all": (0.0, np.inf)} | {f"{low:g} to {high:g}": (low, high) for low, high in pairwise(spec.bins)}
    if not comparison:
        _write([{"bin": "all"} | dict.fromkeys(COLUMNS, [])], np.zeros(1), pieces.champion.simulated, spec)
        return None, {}
    counts = _counts(pieces, list(ranges.values()), spec.weight)
    if not (weight := _weights(comparison.sample, pieces.kept, spec.weight))[:SURVEY_ROWS].any():
        raise SieveError(f"The weights in '{spec.weight}' are 0 or missing for all, or nearly all, of the scored rows.")
    found = Redshifts(comparison, weight, bool(np.ptp(weight)), int(counts[0, 0]))
    bins = [
        {"bin": name, "rows": int(rows), "weight": total} | found.distribution(*ranges[name])
        for name, (rows, total) in zip(ranges, counts.tolist(), strict=True)
    ]
    _write(bins, found.edges, pieces.champion.simulated, spec)
    account = {"outlier_cut": found.task.outlier_cut, "weight": spec.weight, **found.errors()}
    # NaN, which alone differs from itself, is no figure.
    account["bins"] = [
        {key: own[key] if own[key] == own[key] else None for key in own if key not in COLUMNS} for own in bins
    ]
    return account, {"nz": {"edges": found.edges, "bins": bins}}

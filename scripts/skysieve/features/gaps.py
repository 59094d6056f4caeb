"""The values of a column that were taken as gaps, for the report."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from skysieve.catalogues import cells
from skysieve.core.arrays import Array

MOST_LISTED = 6  # more values than this, as 99 less the extinction gives, are shown as ranges


def _numbers(values: Array) -> dict[str, int]:
    levels, counts = np.unique(values, return_counts=True)
    sizes = np.sign(levels) * np.log1p(np.abs(levels))
    starts = np.flatnonzero(np.diff(sizes, prepend=-np.inf) > (0 if len(levels) <= MOST_LISTED else 0.3))
    found = Counter[str]()
    for run, rows in zip(np.split(levels, starts)[1:], np.split(counts, starts)[1:], strict=True):
        found[f"{run[0]:.7g} to {run[-1]:.7g}" if len(run) > 1 else f"{run[0]:.7g}"] += int(rows.sum())
    return found


def count_gaps(pieces: Sequence[pa.Array], values: Array, absent: Array) -> dict[str, int]:
    """`values` are the pieces' numbers as written, end to end."""
    found = Counter(_numbers(values[absent & np.isfinite(values)]))
    wordy = np.split(~np.isfinite(values), np.cumsum(list(map(len, pieces)))[:-1])
    for piece, rows in zip(pieces, wordy, strict=True):
        if rows.any():
            found.update(each or "empty" for each in cells.labels(piece.filter(rows)).tolist())
    return dict(found.most_common())

"""
Deal a survey's tiles into packs, which are scored and remembered together, and the packs into jobs. Where a run ends
depends on the names and sizes close by, so an edit to one tile leaves the other runs as they were.
"""

import zlib
from collections.abc import Sequence
from math import ceil, log2

from skysieve.config.specs import CatalogueFile

PACK_BYTES, PACK_TILES = 8e6, 16  # on average
OPENING_BYTES = 1e5  # opening a tile costs as much as reading so many
MOST_JOBS = 400  # or about that: past it, jobs grow

Pack = list[CatalogueFile]


def _runs(names: Sequence[str], costs: Sequence[float], least: float) -> list[slice]:
    """A run costs 1 on average, and `least` or more. An item that costs 1 is alone."""
    starts, filled, is_over = [], 0.0, True
    for at, (name, cost) in enumerate(zip(names, costs, strict=True)):
        if is_over or cost >= 1:
            starts.append(at)
            filled = 0
        filled += cost
        is_picked = zlib.crc32(name.encode(errors="replace")) * 2654435761 % 2**32 < 2**32 * cost / (1 - least)
        is_over = filled >= 2 or (filled >= least and is_picked)
    return list(map(slice, starts, [*starts[1:], len(names)], strict=True))


def deal(files: list[CatalogueFile], sizes: Sequence[float], job_bytes: float) -> list[list[Pack]]:
    costs = [size + OPENING_BYTES for size in sizes]
    shares = [max(each / min(PACK_BYTES, job_bytes), 1 / PACK_TILES) for each in costs]
    runs = _runs([str(file.path) for file in files], shares, 0)
    packs = [files[each] for each in runs]
    if sum(costs) <= job_bytes:
        return [packs]
    job_bytes = max(job_bytes, 2 ** ceil(log2(sum(costs) / MOST_JOBS)))
    shares = [sum(costs[each]) / job_bytes for each in runs]
    return [packs[each] for each in _runs([f"{pack[0].path}+" for pack in packs], shares, 0.6)]

"""A column of text as a category: each value is a number, and one that the training rows lacked is a gap."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa

from skysieve.catalogues import cells
from skysieve.core.arrays import Array
from skysieve.core.limits import MAX_LEVELS


def count_values(labels: Iterable[str | None], gaps: Collection[str | None] = ()) -> Counter[str]:
    counts = Counter(labels)
    return Counter({str(name): rows for name, rows in counts.items() if not (cells.means_blank(name) or name in gaps)})


def is_category(counts: Counter[str]) -> bool:
    """Mostly words. Measurements among remarks such as "<0.5" are not: as a category they would lose their order."""
    numbers = [name for name in counts if re.fullmatch(f"{cells.NUMBER}|true|false|{cells.INFINITE}", name)]
    return 2 * sum(map(counts.__getitem__, numbers)) < counts.total() and sum("." in each for each in numbers) < 10


def levels_of(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))[:MAX_LEVELS]


def codes(column: pa.Array, levels: list[str]) -> Array:
    """Letter case matters only where it tells two levels apart."""
    spellings = Counter(map(str.casefold, levels))
    exact = {name: code for code, name in enumerate(levels)}
    folded = {name.casefold(): code for name, code in exact.items() if spellings[name.casefold()] == 1}
    names, which = cells.distinct_labels(column)
    return np.array([exact.get(name, folded.get((name or "").casefold(), np.nan)) for name in names], float)[which]

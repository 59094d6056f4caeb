"""
Find the rows that are copies of each other. Coarse values also make equal rows, by chance. Those come with as many
rows that are nearly equal, or that would be equal with the columns shuffled; copies do not.
"""

from collections.abc import Callable, Sequence

import numpy as np

from skysieve.core.arrays import Array

EXCESS = 3  # how many times commoner than chance equal rows must be
PROBED_COLUMNS = 8


def _steps(columns: int) -> Array:
    """What one step in each column adds to a row's key."""
    return np.random.default_rng(0).integers(2**64, size=columns, dtype=np.uint64) | np.uint64(1)


def _keys(ranks: Array) -> Array:
    """A 64-bit hash of each row."""
    return ranks @ _steps(ranks.shape[1])


def _ranks(columns: Sequence[Array]) -> Array:
    return np.column_stack([np.unique(column, return_inverse=True)[1] for column in columns]).astype(np.uint64)


def _repeated(keys: Array) -> int:
    return int((np.unique(keys, return_counts=True)[1] > 1).sum())


def _by_chance(ranks: Array, distinct: Array) -> float:
    """How many sets of equal rows the coarseness of the columns would give."""
    rng = np.random.default_rng(0)
    shuffled = _repeated(_keys(rng.permuted(ranks, axis=0)))
    steps = _steps(ranks.shape[1])[np.argsort(-ranks.max(axis=0).astype(int))[:PROBED_COLUMNS]]
    # Rounding errors split one level of a colour into a few, so the next true level may be some ranks away.
    steps = np.outer(steps, np.arange(1, 4, dtype=np.uint64)).ravel()
    return max(shuffled, *(len(np.intersect1d(distinct + step, distinct, assume_unique=True)) for step in steps))


def _on_the_floor(ranks: Array) -> Array:
    """Rows with every column's commonest value, such as sources with no flux in any band, are many objects."""
    counts = [np.bincount(column.astype(int)) for column in ranks.T]
    if any(each.max() <= 10 * np.median(each) for each in counts):
        return np.zeros(len(ranks), bool)
    return (ranks == [each.argmax() for each in counts]).all(axis=1)


def _originals(ranks: Array) -> Array | None:
    distinct, first, inverse = np.unique(_keys(ranks), return_index=True, return_inverse=True)
    original = np.where(_on_the_floor(ranks), np.arange(len(ranks)), first[inverse])
    repeated = int((np.bincount(original) > 1).sum())
    return original if repeated and repeated > EXCESS * _by_chance(ranks, distinct) else None


def find_originals(inputs: Sequence[Array], other_columns: Callable[[], list[Array]]) -> Array:
    """
    For each row, the first row that it is a copy of, or itself. If the features' `inputs` are too coarse to tell,
    the file's other columns, such as its ids, are read.
    """
    alone = np.arange(len(inputs[0]))
    if any(len(np.unique(column)) == len(alone) for column in inputs[:3]):
        return alone
    ranks = _ranks(inputs)
    if not _repeated(_keys(ranks)):
        return alone
    if (original := _originals(ranks)) is None:
        original = _originals(np.hstack([ranks, _ranks(other_columns())]))
    return alone if original is None else original


def with_groups(original: Array, groups: Array) -> Array:
    """Groups that share a copied row become one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = int(groups.max()) + 1
    links = coo_array((np.ones(len(groups)), (groups, groups[original])), shape=(size, size))
    return connected_components(links, directed=False)[1][groups]

"""Pair two sets of positions. One is held in a tree, and the other streams past it."""

from collections.abc import Iterable, Iterator
from itertools import chain, product
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError
from skysieve.core.parallel import ordered_map

ARCSECOND = np.pi / 180 / 3600
SIEVE_BITS = 24
PAIRS_OF_A_ROW, FEW_PAIRS = 30, 1_000_000  # past both in one batch, the radius is too wide to mean anything


class Points(NamedTuple):
    rows: Array
    vectors: Array

    def at(self, places: Array) -> Points:
        return Points(self.rows[places], self.vectors[places])


class Near(NamedTuple):
    rows: Array
    others: Array
    separations: Array  # in arcseconds
    vectors: Array  # of `rows`

    def at(self, places: Array) -> Near:
        return Near(*(each[places] for each in self))


def chord(arcseconds: float) -> float:
    return 2 * np.sin(arcseconds * ARCSECOND / 2)


def gathered(batches: Iterable[Points]) -> Points:
    return Points(*map(np.concatenate, zip(Points(np.zeros(0, int), np.zeros((0, 3))), *batches, strict=True)))


def shifted(vectors: Array, arcseconds: float) -> Array:
    """Each point moved east, west, north and south."""
    east = np.cross([1e-9, 0, 1], vectors)
    east /= np.linalg.norm(east, axis=1, keepdims=True)
    north, angle = np.cross(vectors, east), arcseconds * ARCSECOND
    return np.vstack([vectors * np.cos(angle) + way * np.sin(angle) for way in (east, -east, north, -north)])


class _Sieve:
    """Marks the cells of space near some points. It rules most others out in a tenth of the tree's time."""

    def __init__(self, vectors: Array, reach: float) -> None:
        self.cell, self.marks = max(8 * reach, 1e-9), np.zeros(2**SIEVE_BITS, bool)
        for corner in product((-1.01 * reach, 1.01 * reach), repeat=3):
            self.marks[self._hashes(vectors + corner)] = True

    def _hashes(self, vectors: Array) -> Array:
        x, y, z = ((vectors.T + 2) / self.cell).astype(np.int64)
        return (x * 73_856_093 ^ y * 19_349_663 ^ z * 83_492_791) & (2**SIEVE_BITS - 1)

    def __call__(self, vectors: Array) -> Array:
        return np.flatnonzero(self.marks[self._hashes(vectors)])


def _within(tree: KDTree, vectors: Array, reach: float) -> tuple[Array, Array]:
    """Every pair, as places in `vectors` and in the tree. Nearly all rows have one at most, which is quick to find."""
    nearest = tree.query(vectors, 2, distance_upper_bound=np.nextafter(reach, 3))[1]
    lone, crowded = (np.flatnonzero((nearest < tree.n).sum(axis=1) == count) for count in (1, 2))
    counts = tree.query_ball_point(vectors[crowded], reach, return_length=True)
    if counts.sum() > max(FEW_PAIRS, PAIRS_OF_A_ROW * len(counts)):
        raise SieveError(
            f"The sources have {counts.mean():,.0f} neighbours each in the match. Give a smaller `radius`."
        )
    many = np.fromiter(chain.from_iterable(tree.query_ball_point(vectors[crowded], reach)), int)
    return np.append(lone, crowded.repeat(counts)), np.append(nearest[lone, 0], many)


def _near(held: Points, streamed: Iterable[Points], radius: float) -> Iterator[tuple[Points, Points, Array]]:
    reach = chord(radius)
    tree, sieve = KDTree(held.vectors, balanced_tree=False), _Sieve(held.vectors, reach)

    def paired(batch: Points) -> tuple[Points, Points, Array]:
        batch = batch.at(sieve(batch.vectors))
        own, others = _within(tree, batch.vectors, reach)
        apart = np.linalg.norm(held.vectors[others] - batch.vectors[own], axis=1)
        return held.at(others), batch.at(own), 2 * np.arcsin(apart / 2) / ARCSECOND

    return ordered_map(paired, streamed, 2, fork=False)  # while the next batch is read


def all_pairs(ours: Iterable[Points], theirs: Iterable[Points], radius: float, hold_ours: bool) -> Near:
    found = [Near(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros((0, 3)))]
    held, streamed = (gathered(ours), theirs) if hold_ours else (gathered(theirs), ours)
    for first, second, separations in _near(held, streamed, radius):
        own, other = (first, second) if hold_ours else (second, first)
        found.append(Near(own.rows, other.rows, separations, own.vectors))
    return Near(*map(np.concatenate, zip(*found, strict=True)))


def _is_first(values: Array) -> Array:
    first = np.zeros(len(values), bool)
    first[np.unique(values, return_index=True)[1]] = True
    return first


def best_pairs(near: Near, ours_is_longer: bool) -> Near:
    """
    STILTS's rule: each row of the longer catalogue is offered to its nearest in the other, which takes the nearest
    offer. Rows of ours at the very same position are one source.
    """
    near = near.at(np.lexsort((near.others, near.rows, near.separations)))
    source = np.unique(near.vectors, axis=0, return_inverse=True)[1].ravel()
    offering, taking = (source, near.others) if ours_is_longer else (near.others, source)
    offers = np.flatnonzero(_is_first(offering))
    won = offers[_is_first(taking[offers])]
    counterpart = np.full(len(source), -1)
    counterpart[source[won]] = near.others[won]
    return near.at(np.flatnonzero(counterpart[source] == near.others))


def neighbours(points: Points, radius: float) -> Array:
    """Links x 2: enough of them to connect the rows that lie within `radius` of each other."""
    distinct, first, which = np.unique(points.vectors, axis=0, return_index=True, return_inverse=True)
    close = KDTree(distinct).query_pairs(chord(radius), output_type="ndarray")
    return points.rows[np.vstack([first[close], np.column_stack([np.arange(len(points.rows)), first[which.ravel()]])])]

"""
A list of objects to check: a random sample of each stratum of the scores, in random order. The list carries its own
design, so it stays a fair sample of the survey whatever becomes of the model.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa

from skysieve.catalogues import cells
from skysieve.catalogues.formats import open_catalogue
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError
from skysieve.surveys.candidates import ROW, in_front
from skysieve.surveys.decisions import Decided
from skysieve.surveys.leaders import Leaders
from skysieve.surveys.pieces import Pieces

DESIGN = STRATUM, STRATUM_ROWS, SURVEY = "stratum", "stratum_rows", "survey"
OWN_STREAM = 7_201_894_633  # a simulated survey may have been made with any small seed
ROWS_OF_A_STRATUM = 12  # at the least, before the strata are split further


def _groups(decided: Decided) -> tuple[Array, Array]:
    """Whether each row is selected, or else its likeliest class; and its score for that."""
    if len(decided.selected) == 1:
        return 1 * decided.selected[1], decided.probabilities[:, 1]
    return decided.probabilities.argmax(axis=1), decided.probabilities.max(axis=1)


def _edges(scores: Array, parts: int) -> Array:
    """Each part holds as much of the scatter in the true classes as the next."""
    scores = np.sort(scores)
    scatter = np.sqrt(np.maximum(scores * (1 - scores), 1e-4)).cumsum()
    return scores[np.searchsorted(scatter, scatter[-1] * np.arange(1, parts) / parts)] if len(scores) else scores


def _allot(sizes: Array, wanted: int) -> Array:
    """As evenly as the strata allow."""
    found = np.zeros(len(sizes), int)
    for place, stratum in enumerate(np.argsort(sizes, kind="stable")):
        found[stratum] = min(sizes[stratum], (wanted - found.sum()) // (len(sizes) - place))
    return found


class FollowUp:
    def __init__(self, sample: Decided, wanted: int, seed: int = 1) -> None:
        (group, score), groups = _groups(sample), max(len(sample.selected), 2)
        self.wanted, self.parts = wanted, int(np.clip(wanted // groups // ROWS_OF_A_STRATUM, 1, 3))
        self.edges = [_edges(score[group == each], self.parts) for each in range(groups)]
        self.strata, self.rng = (
            [Leaders(wanted) for _ in range(groups * self.parts)],
            np.random.default_rng([OWN_STREAM, seed]),
        )

    def note(self, decided: Decided) -> None:
        (group, score), keys = _groups(decided), self.rng.random(len(decided.part.rows))
        for each, edges in enumerate(self.edges):
            rows = np.flatnonzero(group == each)
            part = np.searchsorted(edges, score[rows])
            for step in range(self.parts):
                own = rows[part == step]
                self.strata[each * self.parts + step].add(decided.part.rows[own], keys[own])

    def design(self) -> dict[str, Array]:
        sizes = np.array([each.seen for each in self.strata])
        counts = _allot(sizes, self.wanted)
        order = self.rng.permutation(counts.sum())
        rows = np.concatenate([each.rows()[:count] for each, count in zip(self.strata, counts, strict=True)])[order]
        strata = np.repeat(np.arange(len(sizes)), counts)[order]
        return {ROW: rows, STRATUM: strata, STRATUM_ROWS: sizes[strata]}

    def table(self, pieces: Pieces) -> pa.Table:
        """With the kept columns, and none of the scores, which could sway whoever checks."""
        target, survey = pieces.champion.recipe.target, pieces.identity
        rows = (design := self.design())[ROW]
        columns = (
            {ROW: rows, target: pa.nulls(len(rows), pa.string())} | design | {SURVEY: pa.repeat(survey, len(rows))}
        )
        return in_front(pieces.take(rows).table.select(range(pieces.kept)), columns)


def read_list(path: Path, target: str) -> dict[str, Array]:
    """Its design, and its labels as written."""
    source, names = open_catalogue(path), [ROW, target, *DESIGN]
    if lacking := [name for name in names if not source.find(name)]:
        raise SieveError(
            f"{path} has no column '{lacking[0]}'. It must be a list that `follow_up` wrote, with '{target}' "
            "filled in: only that is a fair sample of the survey."
        )
    batches = list(source.batches(list(map(source.column, names))))
    found = {
        name: np.concatenate([np.zeros(0, object), *(cells.labels(each[source.column(name)]) for each in batches)])
        for name in names
    }
    filled = found[ROW] != np.array(None)
    try:
        return {
            name: each[filled].astype(int if name in (ROW, STRATUM, STRATUM_ROWS) else object)
            for name, each in found.items()
        }
    except TypeError, ValueError:
        raise SieveError(
            f"In {path}, {ROW}, {STRATUM} and {STRATUM_ROWS} must stay as `follow_up` wrote them."
        ) from None


def why_kept(path: Path, target: str, survey: str, wanted: int) -> str | None:
    """
    An earlier list may be at the telescope, or filled in. Returns None if it can be replaced, and otherwise what
    there is to say about it.
    """
    if not path.exists():
        return None
    try:
        earlier = read_list(path, target)
    except SieveError:
        return f"{path} has been edited, and is kept. Move it for a new list."
    if set(earlier[SURVEY]) == {survey} and len(earlier[ROW]) == wanted:
        return ""
    is_filled = any(each is not None for each in earlier[target])
    return f"{path} is an earlier list with labels in it, and is kept. Move it for a new one." if is_filled else None

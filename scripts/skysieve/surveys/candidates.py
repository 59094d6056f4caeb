"""The selected objects, best first."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from skysieve.champion.explanation import explain, predictions_for_a_row
from skysieve.core.arrays import Array
from skysieve.core.limits import MAX_LISTED
from skysieve.surveys.decisions import Decided, Decisions
from skysieve.surveys.leaders import Leaders
from skysieve.surveys.pieces import Pieces

ROW = "row"
COLUMNS = ("rank", ROW, "class", "purity", "why")
EXPLAINING = 400_000  # the predictions that may be spent on a whole list; a longer one gets a quarter, for its top
FEWEST_EXPLAINED = 20  # of each class
REASONS = 3


def _why(shares: Array, names: list[str]) -> list[str]:
    """The features that most raised the log-odds, each with by how much."""
    found = []
    for own in shares:
        best = [at for at in np.argsort(-own, kind="stable")[:REASONS] if own[at] >= min(0.05, own.max())]
        found.append(", ".join(f"{names[at]} ({own[at]:+.1f})" for at in best))
    return found


def in_front(table: pa.Table, columns: dict[str, Array | pa.Array]) -> pa.Table:
    """A kept column that has one of these names gets a prefix."""
    taken = {name.casefold() for name in (*columns, *COLUMNS)}
    names = [f"input_{name}" if name.casefold() in taken else name for name in table.column_names]
    return pa.table([*columns.values(), *table.columns], names=[*columns, *names])


class Candidates:
    def __init__(self, decisions: Decisions) -> None:
        self.decisions = decisions
        self.leaders = {label: Leaders(MAX_LISTED // len(decisions.cuts)) for label in decisions.cuts}

    def note(self, decided: Decided) -> None:
        for label, selected in decided.selected.items():
            self.leaders[label].add(decided.part.rows[selected], decided.probabilities[selected, label])

    def counts(self) -> dict[int, int]:
        return {label: each.seen for label, each in self.leaders.items()}

    def notes(self) -> list[str]:
        cut_short = (each.most for each in self.leaders.values() if each.seen > each.most)
        return [f"The candidates file stops at {most:,} objects of a class." for most in cut_short][:1]

    def tables(self, pieces: Pieces, is_numbered: bool) -> Iterator[pa.Table]:
        """One for each class. A study's unlabelled rows are numbered already, as rows of its table."""
        champion, ranked = pieces.champion, {label: each.rows() for label, each in self.leaders.items()}
        every, start = pieces.take(np.concatenate(list(ranked.values()))), 0
        explained = EXPLAINING // predictions_for_a_row(champion)
        if explained < len(every.rows):
            explained = max(explained // 4 // len(ranked), FEWEST_EXPLAINED)
        for label, rows in ranked.items():
            decided = self.decisions(part := every[np.arange(start, start := start + len(rows))])
            top = part[np.arange(min(explained, len(rows)))]
            why = _why(explain(champion, top.X, top.withheld, np.full(len(top.rows), label)), champion.recipe.names)
            first = {"rank": np.arange(1, len(rows) + 1), ROW: part.table[ROW] if is_numbered else rows}
            if len(ranked) > 1:
                first = {"class": pa.repeat(champion.task.class_names[label], len(rows))} | first
            table = in_front(self.decisions.table(decided).drop_columns(["reason", *[ROW] * is_numbered]), first)
            purity = self.decisions.cuts[label].purity(decided.probabilities[:, label])
            reasons = pa.chunked_array([pa.array(why, pa.string()), pa.nulls(len(rows) - len(why), pa.string())])
            yield table.append_column("purity", pa.array(purity.round(4))).append_column("why", reasons)

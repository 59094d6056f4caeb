"""Account for every row of the labelled table."""

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError, listing
from skysieve.core.limits import MIN_ROWS
from skysieve.samples.classes import in_order

LARGE_SHARE = 0.2
FILTERED = "excluded by where"


class Ledger:
    """Which rows are still in. A dropped row is counted once, under its first reason."""

    def __init__(self, rows: int) -> None:
        self.kept = np.ones(rows, bool)
        self.dropped: dict[str, int] = {}
        self._no_loss = {FILTERED}

    def drop(self, rows: Array, reason: str, on_purpose: bool = False) -> None:
        self._no_loss |= {reason} if on_purpose else set()
        if count := int((rows & self.kept).sum()):
            self.dropped[reason] = self.dropped.get(reason, 0) + count
            self.kept &= ~rows
        if self.kept.sum() < MIN_ROWS:
            reasons = listing(f"{why}: {count:,}" for why, count in self.dropped.items()) or "none"
            raise SieveError(
                f"Only {self.kept.sum()} of {len(self.kept):,} rows are usable, and a study needs {MIN_ROWS}. "
                f"Rows dropped: {reasons}."
            )

    def warnings(self, labels: Array | None) -> list[str]:
        lost = {why: count for why, count in self.dropped.items() if why not in self._no_loss}
        filtered, found = self.dropped.get(FILTERED, 0), []
        if (share := sum(lost.values()) / (sum(lost.values()) + self.kept.sum())) > LARGE_SHARE:
            found.append(f"{share:.0%} of the rows were dropped, mostly for: {max(lost, key=lost.__getitem__)}.")
        if (share := filtered / len(self.kept)) > 0.5:
            found.append(f"{share:.0%} of the rows were dropped by `where`.")
        if labels is not None and (gone := set(labels.tolist()) - set(labels[self.kept].tolist()) - {None}):
            found.append(f"Every row of these classes was dropped: {listing(in_order(gone))}.")
        return found

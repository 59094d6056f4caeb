"""Keep the best so many of a stream of rows."""

import numpy as np

from skysieve.core.arrays import Array


class Leaders:
    def __init__(self, most: int) -> None:
        self.most, self.seen, self._least = most, 0, -np.inf
        self._rows, self._keys = [np.zeros(0, int)], [np.zeros(0)]

    def add(self, rows: Array, keys: Array) -> None:
        self.seen += len(rows)
        self._rows.append(rows[keys > self._least])
        self._keys.append(keys[keys > self._least])
        if sum(map(len, self._rows)) > 2 * self.most:
            self.rows()
            self._least = self._keys[0][-1]

    def rows(self) -> Array:
        """The highest key first, and of equal ones the earlier row."""
        rows, keys = np.concatenate(self._rows), np.concatenate(self._keys)
        order = np.argsort(-keys, kind="stable")[: self.most]
        self._rows, self._keys = [rows[order]], [keys[order]]
        return rows[order]

"""The clean training and test rows, as the split stage leaves them on disk."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.arrays import Array
from skysieve.files import read_json, write_json


@dataclass
class Rows:
    X: Array
    y: Array
    fold: Array | None = None
    groups: Array | None = None
    fitted: Array | None = None  # the rows within `max_per_class`; the rest are only scored

    @property
    def to_fit(self) -> Array:
        return np.ones(len(self.y), bool) if self.fitted is None else self.fitted


@dataclass
class Dataset:
    train: Rows
    test: Rows
    facts: dict[str, Any]  # features, class names, row counts: see split.py

    @property
    def n_classes(self) -> int:
        """0 for regression."""
        return len(self.facts["class_names"])

    def save(self, folder: Path) -> None:
        write_json(folder / "dataset.json", self.facts, indent=1)
        for name, rows in (("train", self.train), ("test", self.test)):
            np.savez(folder / name, **{key: value for key, value in vars(rows).items() if value is not None})

    @classmethod
    def load(cls, folder: Path) -> "Dataset":
        train, test = (Rows(**np.load(folder / f"{name}.npz")) for name in ("train", "test"))
        return cls(train, test, read_json(folder / "dataset.json"))

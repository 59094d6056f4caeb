"""The clean training and test rows, as the split stage leaves them on disk."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from skysieve.core import declared
from skysieve.core.arrays import Array
from skysieve.features.recipe import Recipe


@declared.declared("samples")
@dataclass
class Samples:
    X: Array
    y: Array
    weight: Array  # a row of weight 3 counts as three copies of it
    fold: Array  # all 0 for the test rows
    groups: Array | None
    fitted: Array  # the rows within `max_per_class`; the rest are only scored

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: Array) -> "Samples":
        columns: dict[str, Any] = {each.name: getattr(self, each.name) for each in fields(self)}
        return Samples(**{name: None if each is None else each[rows] for name, each in columns.items()})  # type: ignore[arg-type]


@declared.declared("facts")
@dataclass
class Facts:
    """What summary.json says of the rows, under these names."""

    task: str
    target: str
    features: dict[str, list[str]]  # the columns of each
    units: dict[str, str]
    class_names: list[str]
    classes: dict[str, int]  # the rows of each label
    cv_folds: int
    rows: dict[str, Any]  # read, used, and dropped by reason
    copies: int
    gaps: dict[str, dict[str, int]]
    giveaways: dict[str, str]
    n_train: int
    n_fitted: int
    n_test: int
    warnings: list[str]
    files: list[dict[str, str]]


@declared.declared("dataset")
@dataclass
class Dataset:
    train: Samples
    test: Samples
    facts: Facts
    recipe: Recipe
    whole_columns: list[str]  # the inputs that hold whole numbers

    def save(self, folder: Path) -> None:
        declared.save(self, folder / "dataset.json")

    @staticmethod
    def load(folder: Path) -> "Dataset":
        return declared.load(folder / "dataset.json")

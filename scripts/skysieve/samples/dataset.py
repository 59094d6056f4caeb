"""The clean training and test rows, as the split stage leaves them on disk."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from skysieve.core import declared
from skysieve.core.arrays import Array
from skysieve.features.recipe import Recipe


@declared.declared("samples")
@dataclass
class Samples:
    X: Array
    lacking: Array  # rows x the recipe's parts
    row: Array  # from 0, through the files of `data` and then those of `test_data`
    y: Array
    weight: Array  # a row of weight 3 counts as three copies of it
    fold: Array  # all 0 for the test rows
    groups: Array | None
    fitted: Array  # the rows within `max_per_class`; the rest are only scored

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: Array) -> Samples:
        columns: dict[str, Any] = {each.name: getattr(self, each.name) for each in fields(self)}
        return Samples(**{name: None if each is None else each[rows] for name, each in columns.items()})  # type: ignore[arg-type]


@declared.declared("facts")
@dataclass
class Facts:
    """What summary.json says of the rows, under these names."""

    task: str
    target: str
    outlier_cut: float | None  # of a fitted value
    features: dict[str, list[str]]  # the columns of each
    feature_sets: dict[str, list[str]]  # the study's own features first
    errors: dict[str, str]
    categories: dict[str, int]  # how many values each has
    units: dict[str, str]
    class_names: list[str]
    classes: dict[str, int]  # the rows of each label
    class_of: dict[str, int | None]  # by label as written; None for one that means "not known"
    cv_folds: int
    rows: dict[str, Any]  # read, used, and dropped by reason
    copies: int
    gaps: dict[str, dict[str, int]]
    undetected: dict[str, dict[str, Any]]  # by column: the rows, and the limits that stand in for them
    n_incomplete: int
    giveaways: dict[str, str]
    n_train: int
    n_fitted: int
    n_test: int
    warnings: list[str]
    files: list[dict[str, str]]
    matches: list[dict[str, Any]]
    repeats: dict[str, int]  # the objects that are in several rows, and those whose rows have unlike labels


@declared.declared("dataset")
@dataclass
class Dataset:
    train: Samples
    test: Samples
    facts: Facts
    recipe: Recipe
    whole_columns: list[str]  # the inputs that hold whole numbers or text
    unlabelled: list[Array]  # for each file of `data`, true for its rows that have no label

    def recipe_of(self, feature_set: str, n_features: int) -> Recipe:
        return self.recipe.only(self.facts.feature_sets[feature_set][:n_features])

    def narrowed(self, recipe: Recipe) -> Dataset:
        """With only the columns of this recipe."""
        columns, parts = self.recipe.places_of(recipe), list(map(self.recipe.parts.index, recipe.parts))
        train, test = (
            replace(each, X=each.X[:, columns], lacking=each.lacking[:, parts]) for each in (self.train, self.test)
        )
        return replace(self, train=train, test=test, recipe=recipe)

    def save(self, folder: Path) -> None:
        declared.save(self, folder / "dataset.json")

    @staticmethod
    def load(folder: Path) -> Dataset:
        return declared.load(folder / "dataset.json")

"""The split stage: clean and account for every row, then deal out the test set and the folds."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.catalogues.cells import label
from skysieve.config.keys import SplitKeys
from skysieve.config.specs import Files, SplitSpec
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError, listing
from skysieve.features.recipe import Recipe
from skysieve.samples import classes
from skysieve.samples.cleaning import Clean, clean
from skysieve.samples.dataset import Dataset, Facts, Samples
from skysieve.samples.learning import count_undetected, learn_recipe
from skysieve.samples.partition import TEST, capped, deal, dealt_order
from skysieve.tasks.giveaways import giveaways
from skysieve.tasks.registry import task_for
from skysieve.tasks.task import Task

FEW_TEST_ROWS = 10


def _refuse_thin_classes(train: Samples, test: Samples, task: Task, folds: int) -> None:
    cure = "Lower `cv_folds`, name one class as `positive`, or drop rare classes with `min_class_size`."
    for number, name in enumerate(task.class_names):
        members = (train.y == number) & train.fitted
        if members.sum() < max(folds, 2):
            raise SieveError(
                f"The class '{name}' has too few members: {members.sum()} training rows, for {folds} folds. {cure}"
            )
        if folds and len(np.unique(train.fold[members])) < 2:
            raise SieveError(f"The class '{name}' has too few members outside one group or fold. {cure}")
        if task.has_threshold and not (test.y == number).any():
            raise SieveError(f"The test rows hold no member of the class '{name}', so nothing can be measured.")
    if len(np.unique(train.fold)) < folds or not len(test.y):
        raise SieveError(f"There are too few rows or groups for a test set and {folds} folds.")


def _scarce(test: Samples, names: list[str]) -> list[str]:
    few = [name for number, name in enumerate(names) if (test.y == number).sum() < FEW_TEST_ROWS]
    return [f"These classes have under {FEW_TEST_ROWS} test rows, so intervals are rough: {listing(few)}."] * bool(few)


def _numbered(table: Clean, spec: SplitKeys) -> tuple[Array, Task]:
    """The targets of the rows that are still in."""
    y, names = table.target[table.ledger.kept], list[str]()
    if spec.classifying:
        y, names = classes.number_classes(y, ~table.given_test[table.ledger.kept], spec)
    return y, task_for(spec.task, names, spec.outlier_cut)


def _deal(table: Clean, spec: SplitKeys) -> tuple[Array, Array]:
    """The labelled rows in the order in which they were dealt, and the fold of every row."""
    rows, (y, task) = np.flatnonzero(table.ledger.kept), _numbered(table, spec)
    groups, tied = (None if each is None else each[rows] for each in (table.groups, table.tied))
    fold = np.full(len(table.target), TEST)
    fold[rows] = deal(task.strata(y), groups, tied, table.given_test[rows], spec)
    return rows[dealt_order(table.given_test[rows], spec.split.seed)], fold


def _refuse_empty(recipe: Recipe, X: Array, lacking: Array) -> None:
    for feature, values in zip(recipe.features, X.T, strict=False):
        if np.isnan(values).all():
            empty = [name for name in feature.columns if lacking[:, recipe.parts.index(name)].all()]
            why = f"'{empty[0]}' is missing" if empty else "it is missing or undefined"
            raise SieveError(f"The feature '{feature.text}' is of no use: {why} in every labelled row.")


def _refuse_lost_test_data(table: Clean) -> None:
    if table.given_test.any() and not table.given_test[table.ledger.kept].any():
        raise SieveError(f"No row of `test_data` is usable. Rows dropped: {listing(table.ledger.dropped)}.")


def _class_of(table: Clean, y: Array, spec: SplitKeys) -> dict[str, int | None]:
    if not spec.classifying:
        return {}
    kept, written = table.ledger.kept, table.catalogue.labels(table.catalogue.columns.target)
    found: dict[Any, int | None] = dict.fromkeys(
        filter(None, [*written[table.unlabelled], *map(label, spec.unlabelled)])
    )
    for names in (table.target, written):
        found |= dict(zip(names[kept].tolist(), y[kept].tolist(), strict=True))
    return found


def prepare(spec: SplitKeys, files: Files) -> Dataset:
    table = clean(spec, files)
    catalogue, ledger = table.catalogue, table.ledger
    _refuse_lost_test_data(table)
    order, fold = _deal(table, spec)  # before the features have a say in which rows are used
    recipe = learn_recipe(catalogue, table.where, fold != TEST)
    X, lacking = recipe.matrix(catalogue)
    _refuse_empty(recipe, X[order], lacking[order])
    ledger.drop(~recipe.has_any(X), "no feature")
    table.drop_small_classes(spec)
    _refuse_lost_test_data(table)

    kept_y, task = _numbered(table, spec)
    y, order, ones = np.zeros(len(X), kept_y.dtype), order[ledger.kept[order]], np.ones(len(X))
    y[ledger.kept] = kept_y
    task.check_targets(kept_y, recipe.target)
    groups = table.groups if table.tied is None else table.tied
    every, training = (
        Samples(X, lacking, np.arange(len(X)), y, ones, fold.clip(0), groups, ones > 0),
        order[fold[order] != TEST],
    )
    train, test, once = every[training], every[order[fold[order] == TEST]], training[~table.is_copy[training]]
    if spec.classifying and spec.max_per_class:
        train.fitted = capped(table.target[training], spec.max_per_class, spec.split.seed)
    _refuse_thin_classes(train, test, task, spec.cv_folds)
    labels = table.target if spec.classifying else None
    counts, features = Counter(() if labels is None else labels[order].tolist()), recipe.features
    facts = Facts(
        task=spec.task,
        target=recipe.target,
        outlier_cut=getattr(task, "outlier_cut", None),
        features={each.text: each.columns for each in features[: len(spec.features)]},
        feature_sets=spec.every_set,
        errors=recipe.errors,
        categories={name: len(levels) for name, levels in recipe.levels.items()},
        units=recipe.units,
        class_names=task.class_names,
        classes={name: counts[name] for name in classes.in_order(counts)},
        class_of=_class_of(table, y, spec),
        cv_folds=spec.cv_folds,
        rows={"read": catalogue.rows, "used": len(order), "dropped": ledger.dropped},
        copies=int(table.is_copy[order].sum()),
        gaps={name: gaps for name, gaps in catalogue.gaps.items() if gaps},
        undetected=count_undetected(catalogue, recipe),
        n_incomplete=int(lacking[order].any(axis=1).sum()),
        giveaways=giveaways(task, X[once, : len(features)], y[once], [each.text for each in features]),
        n_train=len(train),
        n_fitted=int(train.fitted.sum()),
        n_test=len(test),
        warnings=ledger.warnings(labels) + table.warnings + catalogue.remarks + _scarce(test, task.class_names),
        files=[{"source": file.source, "sha256": file.sha256} for file in files.every],
        matches=table.matches,
        repeats=table.repeats,
    )
    whole = [name for name in recipe.inputs if name in recipe.levels or catalogue.kind(name) != "real"]
    unlabelled = np.split(table.unlabelled, np.cumsum(catalogue.sizes))[: len(files.data)]
    return Dataset(train, test, facts, recipe, whole, unlabelled)


def split(spec: SplitSpec, out: Path) -> Facts:
    data = prepare(spec, files := Files.read(spec.listed_in))
    data.save(out)
    files.write(out)
    return data.facts

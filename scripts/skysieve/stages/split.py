"""The split stage: clean and account for every row, then deal out the test set and the folds."""

from collections import Counter
from pathlib import Path

import numpy as np

from skysieve.config.keys import SplitKeys
from skysieve.config.specs import Files
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError, listing
from skysieve.samples import classes
from skysieve.samples.cleaning import Clean, clean
from skysieve.samples.dataset import Dataset, Facts, Samples
from skysieve.samples.partition import capped, fold_numbers, split_rows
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


def _deal(table: Clean, strata: Array, spec: SplitKeys) -> tuple[Array, Array, Array]:
    """The training rows, their folds and the test rows."""
    if table.labelled.all():
        train, test = split_rows(strata, table.groups, spec.split)
    else:
        train, test = np.flatnonzero(table.labelled), np.flatnonzero(~table.labelled)
    groups = None if table.groups is None else table.groups[train]
    return train, fold_numbers(strata[train], groups, spec.cv_folds, spec.cv_scheme, spec.split.seed), test


def prepare(spec: SplitKeys, files: Files) -> Dataset:
    table = clean(spec, files)
    y, catalogue, names = table.target, table.catalogue, list[str]()
    counts = Counter(y.tolist() if spec.classifying else ())
    if spec.classifying:
        y, names = classes.number_classes(y, table.labelled, spec)
    task = task_for(spec.task, names)
    training, fold, testing = _deal(table, task.strata(y), spec)
    every = Samples(table.X, y, np.ones(len(y)), np.zeros(len(y), int), table.groups, np.ones(len(y), bool))
    train, test, once = every[training], every[testing], every[training[~table.is_copy[training]]]
    train.fold = fold
    if spec.classifying and spec.max_per_class:
        train.fitted = capped(table.target[training], spec.max_per_class, spec.split.seed)
    _refuse_thin_classes(train, test, task, spec.cv_folds)
    facts = Facts(
        task=spec.task,
        target=table.recipe.target,
        features={each.text: each.columns for each in table.recipe.features},
        units=table.recipe.units,
        class_names=names,
        classes={name: counts[name] for name in classes.in_order(counts)},
        cv_folds=spec.cv_folds,
        rows={"read": catalogue.rows, "used": len(y), "dropped": table.ledger.dropped},
        copies=int(table.is_copy.sum()),
        gaps={name: gaps for name, gaps in catalogue.gaps.items() if gaps},
        giveaways=giveaways(task, once.X, once.y, spec.features),
        n_train=len(train),
        n_fitted=int(train.fitted.sum()),
        n_test=len(test),
        warnings=table.warnings + _scarce(test, names),
        files=[{"source": file.source, "sha256": file.sha256} for file in files.every],
    )
    whole = [name for name in table.recipe.inputs if catalogue.kind(name) != "real"]
    return Dataset(train, test, facts, table.recipe, whole)


def split(spec: SplitKeys, fetched: Path, out: Path) -> Facts:
    data = prepare(spec, Files.model_validate_json((fetched / "files.json").read_bytes()))
    data.save(out)
    return data.facts

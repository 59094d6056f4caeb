"""The split stage: clean and account for every row, then deal out the test set and the folds."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.arrays import Array
from skysieve.data import classes
from skysieve.data.cleaning import Clean, clean
from skysieve.data.dataset import Dataset, Rows
from skysieve.data.giveaways import giveaways
from skysieve.data.partition import capped, fold_numbers, split_rows
from skysieve.errors import SieveError, listing
from skysieve.files import read_json
from skysieve.limits import MAX_CLASSES
from skysieve.tracking import journal

FEW_TEST_ROWS = 10


def _refuse_thin_classes(train: Rows, test: Rows, names: list[str], folds: int) -> None:
    assert train.fold is not None
    cure = "Lower `cv_folds`, name one class as `positive`, or drop rare classes with `min_class_size`."
    for number, name in enumerate(names):
        members = (train.y == number) & train.to_fit
        if members.sum() < max(folds, 2):
            raise SieveError(
                f"The class '{name}' has too few members: {members.sum()} training rows, for {folds} folds. {cure}"
            )
        if folds and len(np.unique(train.fold[members])) < 2:
            raise SieveError(f"The class '{name}' has too few members outside one group or fold. {cure}")
        if len(names) == 2 and not (test.y == number).any():
            raise SieveError(f"The test rows hold no member of the class '{name}', so nothing can be measured.")
    if len(np.unique(train.fold)) < folds or not len(test.y):
        raise SieveError(f"There are too few rows or groups for a test set and {folds} folds.")


def _scarce(test: Rows, names: list[str]) -> list[str]:
    few = [name for number, name in enumerate(names) if (test.y == number).sum() < FEW_TEST_ROWS]
    return [f"These classes have under {FEW_TEST_ROWS} test rows, so intervals are rough: {listing(few)}."] * bool(few)


def _deal(table: Clean, strata: Array, spec: dict[str, Any]) -> tuple[Array, Array, Array]:
    """The training rows, their folds and the test rows."""
    if table.labelled.all():
        train, test = split_rows(strata, table.groups, spec["split"])
    else:
        train, test = np.flatnonzero(table.labelled), np.flatnonzero(~table.labelled)
    groups = None if table.groups is None else table.groups[train]
    return train, fold_numbers(strata[train], groups, spec["cv_folds"], spec["cv_scheme"], spec["split"]["seed"]), test


def prepare(spec: dict[str, Any], files: dict[str, list[dict[str, str]]]) -> Dataset:
    table, names = clean(spec, files), list[str]()
    y, columns, catalogue = table.target, table.catalogue.columns, table.catalogue
    counts = Counter(y.tolist() if spec["task"] == "classification" else ())
    if counts:
        y, names = classes.number_classes(y, table.labelled, spec)
    training, fold, testing = _deal(table, y if names else np.zeros(len(y), int), spec)
    train, test = (
        Rows(table.X[rows], y[rows], None, None if table.groups is None else table.groups[rows])
        for rows in (training, testing)
    )
    train.fold = fold
    if names and spec["max_per_class"]:
        train.fitted = capped(table.target[training], spec["max_per_class"], spec["split"]["seed"])
    _refuse_thin_classes(train, test, names, spec["cv_folds"])
    once = training[~table.is_copy[training]]
    facts = {
        "task": spec["task"],
        "target": columns.target,
        "features": columns.features,
        "placeholders": {name: each.ranges for name, each in catalogue.placeholders().items()},
        "units": {name: unit for name, unit in columns.units.items() if name in columns.needed},
        "where": table.where and asdict(table.where),
        "integer_columns": [name for name in columns.inputs if catalogue.kind(name) != "real"],
        "class_names": names,
        "classes": {name: counts[name] for name in classes.in_order(counts)},
        "cv_folds": spec["cv_folds"],
        "rows": {"read": catalogue.rows, "used": len(y), "dropped": table.ledger.dropped},
        "copies": int(table.is_copy.sum()),
        "gaps": {name: gaps for name, gaps in catalogue.gaps.items() if gaps},
        "giveaways": giveaways(table.X[once], y[once], list(columns.features), names),
        "least_target": y.min().item(),
        "n_train": len(train.y),
        "n_fitted": int(train.to_fit.sum()),
        "n_test": len(test.y),
        "warnings": table.warnings + _scarce(test, names),
        "files": [{key: file[key] for key in ("source", "sha256")} for role in files.values() for file in role],
    }
    return Dataset(train, test, facts)


def split(spec: dict[str, Any], fetched: Path, out: Path) -> None:
    data = prepare(spec, read_json(fetched / "files.json"))
    data.save(out)
    facts = data.facts
    params = spec["split"] | {"cv_folds": spec["cv_folds"], "features": ", ".join(facts["features"])}
    params |= {f"sha256.{index}": file["sha256"] for index, file in enumerate(facts["files"])}
    counts = {"rows_read": facts["rows"]["read"], "rows_used": facts["rows"]["used"]}
    counts |= {"rows_train": facts["n_train"], "rows_test": facts["n_test"]}
    counts |= {f"class.{name}": count for name, count in list(facts["classes"].items())[:MAX_CLASSES]}
    journal.write(out, "split", [journal.run("split", params, counts, [out / "dataset.json"])], spec)

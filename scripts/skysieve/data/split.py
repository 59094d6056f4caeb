"""The split stage: read, clean and account for every row, then deal out the test set and the folds."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.arrays import Array
from skysieve.data import classes
from skysieve.data.catalogue import Catalogue
from skysieve.data.dataset import Dataset, Rows
from skysieve.data.features import Recipe, resolve
from skysieve.data.partition import fold_numbers, split_rows
from skysieve.data.where import Where
from skysieve.errors import SieveError, listing
from skysieve.files import read_json
from skysieve.limits import MAX_CLASSES, MIN_ROWS
from skysieve.readers.formats import open_catalogue
from skysieve.tracking import journal

LARGE_SHARE = 0.2
FEW_TEST_ROWS = 10
ASKED_FOR = ("excluded by where", "beyond max_per_class")


class Ledger:
    """Which rows are still in. A dropped row is counted once, under its first reason."""

    def __init__(self, rows: int) -> None:
        self.kept = np.ones(rows, bool)
        self.dropped: dict[str, int] = {}

    def drop(self, rows: Array, reason: str) -> None:
        if count := int((rows & self.kept).sum()):
            self.dropped[reason] = count
            self.kept &= ~rows
        if self.kept.sum() < MIN_ROWS:
            reasons = listing(f"{why}: {count:,}" for why, count in self.dropped.items()) or "none"
            raise SieveError(
                f"Only {self.kept.sum()} of {len(self.kept):,} rows are usable, and a study needs {MIN_ROWS}. "
                f"Rows dropped: {reasons}."
            )

    def warnings(self, labels: Array | None, wanted: Array) -> list[str]:
        """`wanted` marks the rows that passed `where`."""
        lost = {why: count for why, count in self.dropped.items() if why not in ASKED_FOR}
        found = []
        if (share := sum(lost.values()) / wanted.sum()) > LARGE_SHARE:
            found.append(f"{share:.0%} of the rows were dropped, mostly for: {max(lost, key=lost.__getitem__)}.")
        if (share := 1 - wanted.mean()) > 0.5:
            found.append(f"{share:.0%} of the rows were dropped by `where`.")
        if labels is not None and (gone := set(labels.tolist()) - set(labels[self.kept].tolist()) - {None}):
            found.append(f"Every row of these classes was dropped: {listing(classes.in_order(gone))}.")
        return found


def _drop_by_class(labels: Array, labelled: Array, ledger: Ledger, spec: dict[str, Any]) -> None:
    counts = Counter(labels[ledger.kept & labelled].tolist())
    if len(counts) > MAX_CLASSES and spec["max_per_class"]:
        return  # refused when the classes are numbered
    if small := {name for name, count in counts.items() if count < spec["min_class_size"]}:
        ledger.drop(np.array([each in small for each in labels.tolist()]), "class below min_class_size")
    if most := spec["max_per_class"]:
        place = np.zeros(len(labels), int)
        for name in counts:
            members = (labels == name) & ledger.kept & labelled
            place[members] = np.arange(members.sum())
        ledger.drop(place >= most, ASKED_FOR[1])


def _refuse_thin_classes(train: Rows, test: Rows, names: list[str], folds: int) -> None:
    assert train.fold is not None
    cure = "Lower `cv_folds`, name one class as `positive`, or drop rare classes with `min_class_size`."
    for number, name in enumerate(names):
        members = train.y == number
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


def prepare(spec: dict[str, Any], files: dict[str, list[dict[str, str]]]) -> Dataset:
    sources = [open_catalogue(Path(file["path"]), spec["columns"]) for file in files["data"] + files["test_data"]]
    first, target = sources[0], sources[0].column(spec["target"])
    features = {name: resolve(first, name) for name in spec["features"]}
    if leaks := [name for name, parts in features.items() if target in parts]:
        raise SieveError(f"The target '{target}' is among the features, in '{leaks[0]}'. Take it out of them.")
    inputs = list(dict.fromkeys(part for parts in features.values() for part in parts))
    where = Where(spec["where"], first) if spec["where"] else None
    group = first.column(spec["group"]) if spec["group"] else None
    needed = [target, *inputs, *(where.columns if where else []), *([group] if group else [])]
    catalogue = Catalogue(sources, len(files["data"]), needed, spec)
    labelled = np.arange(catalogue.rows) < catalogue.n_labelled

    ledger = Ledger(catalogue.rows)
    if where:
        ledger.drop(~where.keep(catalogue.measured, catalogue.labels), ASKED_FOR[0])
    wanted, labels = ledger.kept.copy(), None
    if spec["task"] == "classification":
        labels = classes.tidy(catalogue.labels(target), spec, catalogue.declared(target))
        ledger.drop(labels == np.array(None), f"missing {target}")
    else:
        y = catalogue.measured(target, is_feature=False)
        ledger.drop(np.isnan(y), f"missing {target}")
    columns = {name: catalogue.numbers(name) for name in inputs}
    recipe = Recipe(features, {name: catalogue.placeholders(name, values) for name, values in columns.items()})
    X, lacking = recipe.matrix(columns)
    for index, reason in enumerate(recipe.reasons):
        ledger.drop(lacking == index, reason)
    groups = None
    if group:
        members = catalogue.labels(group)
        ledger.drop(members == np.array(None), f"missing {group}")
        groups = np.unique(members.astype(str), return_inverse=True)[1]
        ledger.drop(~labelled & np.isin(groups, groups[labelled & ledger.kept]), "test row of a training group")
    if labels is not None:
        _drop_by_class(labels, labelled, ledger, spec)

    kept, names, counts = ledger.kept, list[str](), Counter[str]()
    X, labelled, groups = X[kept], labelled[kept], None if groups is None else groups[kept]
    if labels is not None:
        y, names = classes.number_classes(labels[kept], labelled, spec)
        counts.update(labels[kept].tolist())
    else:
        y = y[kept]
    strata = y if names else np.zeros(len(y), int)
    if files["test_data"]:
        rows = np.flatnonzero(labelled), np.flatnonzero(~labelled)
    else:
        rows = split_rows(strata, groups, spec["split"])
    train, test = (Rows(X[each], y[each], None, None if groups is None else groups[each]) for each in rows)
    train.fold = fold_numbers(strata[rows[0]], train.groups, spec["cv_folds"], spec["cv_scheme"], spec["split"]["seed"])
    _refuse_thin_classes(train, test, names, spec["cv_folds"])
    facts = {
        "task": spec["task"],
        "target": target,
        "features": features,
        "placeholders": {name: each.ranges for name, each in recipe.placeholders.items()},
        "integer_columns": [name for name, values in columns.items() if (values[kept] % 1 == 0).all()],
        "class_names": names,
        "classes": {name: counts[name] for name in classes.in_order(counts)},
        "cv_folds": spec["cv_folds"],
        "rows": {"read": len(kept), "used": len(y), "dropped": ledger.dropped},
        "n_train": len(train.y),
        "n_test": len(test.y),
        "warnings": ledger.warnings(labels, wanted) + _scarce(test, names),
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

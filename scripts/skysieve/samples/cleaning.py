"""From a study's files to its usable rows."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from skysieve.catalogues import cells
from skysieve.config.keys import SplitKeys
from skysieve.config.specs import CatalogueFile, Files
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError, listing
from skysieve.features.expressions import Expression
from skysieve.features.recipe import Recipe
from skysieve.samples import classes
from skysieve.samples.catalogue import Catalogue
from skysieve.samples.columns import open_labelled
from skysieve.samples.copies import find_originals, with_groups
from skysieve.samples.ledger import FILTERED, Ledger

FEW_COPIES = 0.01
OTHER_COLUMNS = 12  # read beside the features, if those are too coarse to tell copies by


@dataclass
class Clean:
    """Each array has the usable rows."""

    X: Array
    target: Array  # labels or values
    labelled: Array  # False for the rows of `test_data`
    groups: Array | None  # of the config's `group`, and of copies
    is_copy: Array
    recipe: Recipe
    catalogue: Catalogue
    ledger: Ledger
    warnings: list[str]


def _refuse_repeated_files(files: list[CatalogueFile], sizes: list[int]) -> None:
    filled = [(file.sha256, file.table) for file, rows in zip(files, sizes, strict=True) if rows]
    if len(set(filled)) < len(filled):
        raise SieveError("The same content is listed twice in data and test_data.")


def _class_labels(catalogue: Catalogue, spec: SplitKeys) -> tuple[Array, list[str]]:
    """The labels, None where there is none, and warnings about the doubtful ones."""
    target, warnings = catalogue.columns.target, []
    written = catalogue.labels(target)
    found, declared = set(written.tolist()), catalogue.columns.missing.get(target, [])
    unknown = classes.unlabelled(found, spec, declared, all(source.typed for source in catalogue.sources))
    catalogue.note_gaps(target, written, unknown)
    if "NA" in found & unknown and "NA" not in declared and any(str(name)[0].isalpha() for name in found - unknown):
        warnings.append("The label NA was taken as not known. If it is a class, add `relabel: {NA: NA}`.")
    listed = set(map(cells.label, spec.missing)) if isinstance(spec.missing, list) else set()
    if spared := classes.in_order(listed & found - unknown - set(map(cells.label, spec.relabel))):
        warnings.append(
            f"A list under `missing` leaves the labels alone, so these are classes: {listing(spared)}. "
            f"To drop one, add `relabel: {{{spared[0]}: null}}`."
        )
    return classes.tidy(written, spec, unknown), warnings


def _groups(catalogue: Catalogue, column: str, ledger: Ledger) -> Array:
    names = catalogue.labels(column)
    unknown = set(filter(cells.means_blank, set(names.tolist()))) - {"NA"}
    catalogue.note_gaps(column, names, unknown)
    ledger.drop(np.array([name in unknown for name in names.tolist()]), f"missing {column}")
    return np.unique(names.astype(str), return_inverse=True)[1]


def _other_columns(catalogue: Catalogue) -> list[Array]:
    """The target and the first columns that all of the files have, each as a number for each distinct cell."""
    sources, columns = catalogue.sources, catalogue.columns
    shared = [name for name in sources[0].names if all(source.names.count(name) == 1 for source in sources)]
    names = [name for name in shared if name not in (columns.target, *columns.inputs)][:OTHER_COLUMNS]
    found = [catalogue.labels(columns.target).astype(str)]
    try:
        batches = [batch for source in sources for batch in source.batches(names)] if names else []
    except SieveError:  # a column that the study does not use must not stop it
        return found
    for name in names:
        if all(cells.may_hold_numbers(batch[name]) for batch in batches):
            found.append(np.concatenate([cells.comparable(batch[name]) for batch in batches]))
    return found


def _originals(catalogue: Catalogue, kept: Array) -> Array:
    """For each row, the first usable one that it is a copy of, or itself."""
    inputs = [catalogue.numbers(name)[kept] for name in catalogue.columns.inputs]
    original = np.arange(len(kept))
    original[kept] = original[kept][find_originals(inputs, lambda: [each[kept] for each in _other_columns(catalogue)])]
    return original


def _split_is_pinned(spec: SplitKeys, is_copy: Array, labels: Array | None) -> bool:
    """A published split must come out row for row. A few copies, as the textbook's stars have, do not upset it."""
    if spec.split.stratify:
        return False
    stratum = np.zeros(len(is_copy), int) if labels is None else np.unique(labels.astype(str), return_inverse=True)[1]
    return bool((np.bincount(stratum, is_copy) < FEW_COPIES * np.bincount(stratum)).all())


def _recipe(catalogue: Catalogue, where: Expression | None) -> Recipe:
    columns = catalogue.columns
    # Those of the filter's columns that hold numbers have been measured already.
    placeholders = {name: catalogue.measured(name).placeholders for name in columns.inputs} | catalogue.placeholders()
    units = {name: unit for name, unit in columns.units.items() if name in columns.needed}
    return Recipe([each.parse(catalogue.kind) for each in columns.features], placeholders, units, where, columns.target)


def clean(spec: SplitKeys, files: Files) -> Clean:
    columns, sources = open_labelled(spec, files.every)
    catalogue = Catalogue(sources, len(files.data), columns, spec)
    _refuse_repeated_files(files.every, catalogue.sizes)
    labelled, ledger = np.arange(catalogue.rows) < catalogue.n_labelled, Ledger(catalogue.rows)

    if where := columns.where.parse(catalogue.kind) if columns.where else None:
        ledger.drop(~where.holds(catalogue), FILTERED)
    labels, warnings = _class_labels(catalogue, spec) if spec.classifying else (None, [])
    target = catalogue.numbers(columns.target) if labels is None else labels
    ledger.drop(np.isnan(target) if labels is None else labels == np.array(None), f"missing {columns.target}")
    recipe = _recipe(catalogue, where)
    X, lacking = recipe.matrix(catalogue)
    for index, reason in enumerate(recipe.reasons):
        ledger.drop(lacking == index, reason)
    if (groups := _groups(catalogue, columns.group, ledger) if columns.group else None) is not None:
        ledger.drop(~labelled & np.isin(groups, groups[labelled & ledger.kept]), "test row of a training group")

    original = _originals(catalogue, ledger.kept)
    ledger.drop(~labelled & labelled[original], "test row that copies a training row")
    if labels is not None:
        counts = Counter(labels[ledger.kept & labelled].tolist())
        if small := {name for name, count in counts.items() if count < spec.min_class_size}:
            ledger.drop(np.array([each in small for each in labels.tolist()]), "class below min_class_size")
    kept, is_copy = ledger.kept, original != np.arange(catalogue.rows)
    if labelled[kept].all() and files.test_data:
        raise SieveError(f"No row of `test_data` is usable. Rows dropped: {listing(ledger.dropped)}.")
    if copies := is_copy[kept].sum():
        note = f"{copies:,} rows are copies of others."
        if _split_is_pinned(spec, is_copy[kept], None if labels is None else labels[kept]) and groups is None:
            warnings.append(f"{note} They are under 1% of any class, and `stratify: false` splits row for row.")
        else:
            groups = original if groups is None else with_groups(original, groups)
            warnings.append(f"{note} Each stays with its original, in one fold or among the test rows.")
    return Clean(
        X=X[kept],
        target=target[kept],
        labelled=labelled[kept],
        groups=None if groups is None else groups[kept],
        is_copy=is_copy[kept],
        recipe=recipe,
        catalogue=catalogue,
        ledger=ledger,
        warnings=ledger.warnings(labels) + warnings + catalogue.remarks,
    )

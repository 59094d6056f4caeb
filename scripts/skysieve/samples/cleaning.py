"""From a study's files to its labelled rows. Which rows those are does not depend on the features."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from skysieve.catalogues import cells
from skysieve.catalogues.counterparts import counterparts_in
from skysieve.catalogues.match_wording import match_notes
from skysieve.config.keys import SplitKeys
from skysieve.config.specs import CatalogueFile, Files
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError, listing, suggest
from skysieve.features.expressions import Expression
from skysieve.samples import classes
from skysieve.samples.catalogue import Catalogue
from skysieve.samples.columns import open_labelled
from skysieve.samples.copies import find_originals, with_groups
from skysieve.samples.ledger import FILTERED, Ledger
from skysieve.samples.repeats import settle_repeats

FEW_COPIES = 0.01
OTHER_COLUMNS = 12  # read beside the features, if those are too coarse to tell copies by


@dataclass
class Clean:
    """Each array has all of the rows that were read. The ledger says which are still in."""

    target: Array  # labels or values
    unlabelled: Array
    given_test: Array  # the rows of `test_data`
    groups: Array | None  # of the config's `group`, and of matched rows that are one object
    tied: Array | None  # the same with the copies, if those must stay together
    is_copy: Array
    where: Expression | None
    catalogue: Catalogue
    ledger: Ledger
    warnings: list[str]
    matches: list[dict[str, Any]]
    repeats: dict[str, int]

    def drop_small_classes(self, spec: SplitKeys) -> None:
        counts = Counter(self.target[self.ledger.kept & ~self.given_test].tolist() if spec.classifying else ())
        if small := {name for name, count in counts.items() if count < spec.min_class_size}:
            self.ledger.drop(np.array([each in small for each in self.target.tolist()]), "class below min_class_size")


def _refuse_repeated_files(files: list[CatalogueFile], sizes: list[int]) -> None:
    filled = [(file.sha256, file.table, str(file.keys)) for file, rows in zip(files, sizes, strict=True) if rows]
    if len(set(filled)) < len(filled):
        raise SieveError("The same content is listed twice in data and test_data.")


def _class_labels(catalogue: Catalogue, spec: SplitKeys) -> tuple[Array, Array, list[str]]:
    """The labels, with None for the rows to drop; which of those have no label; and warnings about doubtful ones."""
    target, warnings = catalogue.columns.target, []
    written = catalogue.labels(target)
    found, declared = set(written.tolist()), catalogue.columns.missing.get(target, [])
    unknown = classes.unlabelled(found, spec, declared, all(source.typed for source in catalogue.sources))
    named, unused = classes.listed_as_unknown(found, spec.unlabelled)
    catalogue.note_gaps(target, written, unknown | named)
    others = classes.in_order(found - unknown)
    warnings += [f"No row has the label '{each}' that `unlabelled` lists. {suggest(each, others)}" for each in unused]
    if "NA" in found & unknown and "NA" not in declared and any(str(name)[0].isalpha() for name in found - unknown):
        warnings.append("The label NA was taken as not known. If it is a class, add `relabel: {NA: NA}`.")
    listed = set(map(cells.label, spec.missing)) if isinstance(spec.missing, list) else set()
    if spared := classes.in_order(listed & found - unknown - named - set(map(cells.label, spec.relabel))):
        warnings.append(
            f"A list under `missing` leaves the labels alone, so these are classes: {listing(spared)}. "
            f"To drop one, add `relabel: {{{spared[0]}: null}}`."
        )
    unknown |= named
    return classes.tidy(written, spec, unknown), np.array([each in unknown for each in written.tolist()]), warnings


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


def _comparable(catalogue: Catalogue, name: str) -> Array:
    if name in catalogue.categories:
        return catalogue.codes(name, list(catalogue.count_values(name, slice(None))))
    return catalogue.numbers(name)


def _originals(catalogue: Catalogue, kept: Array) -> Array:
    """For each row, the first usable one that it is a copy of, or itself."""
    inputs = [_comparable(catalogue, name) for name in catalogue.columns.inputs]
    original, kept = np.arange(len(kept)), kept & ~np.isnan(inputs).all(axis=0)
    if not kept.any():
        return original
    inputs = [each[kept] for each in inputs]
    original[kept] = original[kept][find_originals(inputs, lambda: [each[kept] for each in _other_columns(catalogue)])]
    return original


def _split_is_pinned(spec: SplitKeys, is_copy: Array, labels: Array | None) -> bool:
    """A published split must come out row for row. A few copies, as the textbook's stars have, do not upset it."""
    if spec.split.stratify:
        return False
    stratum = np.zeros(len(is_copy), int) if labels is None else np.unique(labels.astype(str), return_inverse=True)[1]
    return bool((np.bincount(stratum, is_copy) < FEW_COPIES * np.bincount(stratum)).all())


def _tie_copies(table: Clean, original: Array, spec: SplitKeys) -> None:
    kept = table.ledger.kept
    if copies := table.is_copy[kept].sum():
        note, labels = f"{copies:,} rows are copies of others.", table.target[kept] if spec.classifying else None
        if _split_is_pinned(spec, table.is_copy[kept], labels) and table.groups is None:
            table.warnings.append(f"{note} They are under 1% of any class, and `stratify: false` splits row for row.")
        else:
            table.tied = original if table.groups is None else with_groups(original, table.groups)
            table.warnings.append(f"{note} Each stays with its original, in one fold or among the test rows.")


def clean(spec: SplitKeys, files: Files) -> Clean:
    columns, sources = open_labelled(spec, files.every)
    catalogue = Catalogue(sources, len(files.data), columns, spec)
    _refuse_repeated_files(files.every, catalogue.sizes)
    given_test, ledger = np.arange(catalogue.rows) >= catalogue.n_labelled, Ledger(catalogue.rows)

    if where := columns.where.parse(catalogue.kind) if columns.where else None:
        ledger.drop(~where.holds(catalogue), FILTERED)
    if spec.classifying:
        target, unlabelled, warnings = _class_labels(catalogue, spec)
        dropped = target == np.array(None)
    else:
        target, warnings = catalogue.numbers(columns.target), []
        dropped = unlabelled = np.isnan(target)
    ledger.drop(dropped, f"missing {columns.target}", on_purpose=True)
    if (groups := _groups(catalogue, columns.group, ledger) if columns.group else None) is not None:
        ledger.drop(given_test & np.isin(groups, groups[~given_test & ledger.kept]), "test row of a training group")

    matches, repeats = list[dict[str, Any]](), dict[str, int]()
    if (matched := files.data[0].matched) and (found := counterparts_in(matched)).objects is not None:
        groups, repeats = settle_repeats(
            found.objects, groups, target if spec.classifying else None, given_test, ledger
        )
        matches, warnings = found.accounts, warnings + [note for each in found.accounts for note in match_notes(each)]

    original = _originals(catalogue, ledger.kept)
    ledger.drop(given_test & ~given_test[original], "test row that copies a training row")
    is_copy = original != np.arange(catalogue.rows)
    table = Clean(
        target, unlabelled, given_test, groups, None, is_copy, where, catalogue, ledger, warnings, matches, repeats
    )
    table.drop_small_classes(spec)
    _tie_copies(table, original, spec)
    return table

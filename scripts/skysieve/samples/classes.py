"""From labels to numbered classes."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from skysieve.catalogues.cells import NUMBER, label, means_blank
from skysieve.config.keys import SplitKeys
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError, listing, suggest
from skysieve.core.limits import MAX_CLASSES
from skysieve.features.placeholders import USUAL


def translate(labels: Array, table: dict[Any, Any], dtype: type = object) -> Array:
    return np.array([table.get(each, each) for each in labels.tolist()], dtype)


def unlabelled(found: set[str | None], spec: SplitKeys, declared: list[Any], typed: bool) -> set[str | None]:
    """Which of the target's labels mean "not known". `typed` says that the file has nulls of its own."""
    blanks = set(filter(means_blank, found))
    # NA is a class of novae, and R's way to write a gap. It is a class among names, where gaps are written otherwise.
    named = not all(re.fullmatch(f"{NUMBER}|true|false", str(name)) for name in found - blanks)
    if named and (typed or blanks - {"NA", "Na"}):
        blanks -= {"NA", "Na"}
    # 99 may be a class's code, but no scheme has a class -9999.
    codes = [value for value in USUAL if value < 0 and spec.placeholders]
    asked_for = {label(each) for each in (*spec.relabel, *(spec.positive or ()))}
    return (blanks | set(map(label, codes))) - asked_for | set(map(label, declared)) | {None}


def listed_as_unknown(found: set[str | None], listed: Sequence[Any]) -> tuple[set[str | None], list[str]]:
    """The labels that `unlabelled` names, in any letter case, and its entries that name none."""
    wanted = {str(label(each)).casefold(): str(each) for each in listed}
    named: set[str | None] = {name for name in found if name and name.casefold() in wanted}
    return named, [entry for key, entry in wanted.items() if key not in {str(name).casefold() for name in named}]


def tidy(labels: Array, spec: SplitKeys, unknown: set[str | None]) -> Array:
    """Blank the `unknown` labels, and apply `relabel`."""
    return translate(labels, dict.fromkeys(unknown) | {label(old): label(new) for old, new in spec.relabel.items()})


def in_order(names: Any) -> list[str]:
    return sorted(names, key=lambda name: (0, float(name), "") if re.fullmatch(r"-?\d+", name) else (1, 0, name))


def positives(found: list[str], asked: Sequence[object] | None, target: str) -> list[str]:
    if asked is None:
        return next(([pair[1]] for pair in (["0", "1"], ["-1", "1"], ["false", "true"]) if found == pair), [])
    result = []
    for wanted in map(label, asked):
        # YAML reads a bare yes or no as a boolean.
        alike = {"true": ("yes", "1", "t", "y"), "false": ("no", "0", "f", "n")}.get(str(wanted), ())
        same = [name for name in found if name == wanted]
        same = same or [name for name in found if name.casefold() in (str(wanted).casefold(), *alike)]
        if not same:
            raise SieveError(f"`positive: {wanted}` never occurs in '{target}'. {suggest(wanted, found)}")
        result += same
    return result


def _refuse_case_twins(found: list[str], among: list[str], spec: SplitKeys) -> None:
    settled = {label(each) for each in spec.relabel}
    for name in among:
        twins = [each for each in found if each.casefold() == name.casefold()]
        if len(twins) > 1 and not settled & set(twins):
            a, b = twins[:2]
            raise SieveError(
                f"The labels '{a}' and '{b}' differ only in letter case. If they are one class, add "
                f"`relabel: {{{b}: {a}}}`; if they are two, as Sb and SB are, add `relabel: {{{b}: {b}}}`."
            )


def number_classes(labels: Array, training: Array, spec: SplitKeys) -> tuple[Array, list[str]]:
    """Class numbers and names. Of two classes, 1 is the positive one. `training` marks the rows of `data`."""
    counts = Counter(labels[training].tolist())
    continuous = sum(bool(re.fullmatch(NUMBER, name)) and "." in name for name in counts) > MAX_CLASSES / 2
    if continuous or (spec.positive is None and len(counts) > MAX_CLASSES):
        raise SieveError(
            f"'{spec.target}' has {len(counts):,} different values, and the limit is {MAX_CLASSES} classes. "
            "If it is a measured quantity, set `task: regression` or `task: redshift`."
        )
    found = in_order(counts)
    sought = positives(found, spec.positive, spec.target)
    _refuse_case_twins(found, sought or found, spec)
    if len(found) == 1 or len(sought) == len(found):
        raise SieveError(f"'{spec.target}' has only one class in the usable rows: {listing(found)}.")
    if spec.positive is None and (unseen := set(labels.tolist()) - set(found)):
        raise SieveError(f"`test_data` has labels that `data` lacks: {listing(in_order(unseen))}.")
    if len(found) == 2 and not sought:  # the labels do not say which is positive, so it is the rarer
        sought = [min(reversed(found), key=counts.__getitem__)]
    if sought:
        rest = [name for name in found if name not in sought]
        numbers = {name: name in sought for name in set(labels.tolist())}
        return translate(labels, numbers, int), [rest[0] if len(rest) == 1 else "other", " or ".join(sought)]
    return translate(labels, {name: index for index, name in enumerate(found)}, int), found

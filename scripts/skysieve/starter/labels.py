"""What the target's values say about the study: its task, its unknown labels, and its doubtful spellings."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from skysieve.catalogues import cells
from skysieve.catalogues.source import Source
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError, listing
from skysieve.core.limits import MAX_CLASSES
from skysieve.features.categories import count_values
from skysieve.features.placeholders import USUAL, learn_target
from skysieve.samples.classes import in_order, positives
from skysieve.tasks.redshift import HIGHEST, LOWEST

SMALLEST_CLASS = 10
MEASURED_ROWS = 100_000  # of a fitted target that are looked at
REDSHIFT = (
    r"(?i).*redshift.*|(.*[_ .])?(z_?(s|sp|spec\w*|true|best|helio|cmb|obs|gal|qso|vi|pipe)|(spec|true)_?z)|z_noqso"
)
# bcu: a blazar candidate of uncertain type.
UNKNOWN = (
    r"(?i)\?+|-|tbd|unk(nown|n)?|un(id|class|label|def|cert|assoc|determ|sure|typed)\w*"
    r"|not?[ _]?(class|label|known|id)\w*|bcu\b.*"
)


@dataclass
class Target:
    name: str
    y: Array  # of the file's first rows: a value or a class's number, and NaN for a row that will not be trained on
    unlabelled: Array
    counts: Counter[str] = field(default_factory=Counter)  # of each label; none for a measured quantity
    classes: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    relabel: dict[str, str] = field(default_factory=dict)
    positive: str | None = None
    has_small_classes: bool = False
    is_redshift: bool = False


def _is_measured(counts: Counter[str]) -> bool:
    is_numeric = all(re.fullmatch(cells.NUMBER, name) for name in counts)
    return is_numeric and (len(counts) > MAX_CLASSES or sum("." in name for name in counts) > 20)


def _is_redshift(source: Source, name: str, known: Array) -> bool:
    """A bare z may be a magnitude, a height or a metallicity, so its values must agree."""
    ucd, unit = source.ucds.get(name, ""), source.units.get(name, "").strip("-")
    if unit or not len(known) or known.min() < LOWEST or known.max() > HIGHEST:
        return False
    if ucd:
        return "src.redshift" in ucd.lower()
    return np.median(known) < 8 if name.lower() == "z" else bool(re.fullmatch(REDSHIFT, name))


def _looks_unknown(counts: Counter[str]) -> list[str]:
    found = [name for name in counts if re.fullmatch(UNKNOWN, name)]
    negative = [name for name in counts if re.fullmatch(r"-\d+", name)]
    if len(negative) == 1 and (negative[0] == "-9" or negative[0] == "-1" and {"0", "1"} <= set(counts)):
        found += negative
    return in_order(found) if len(counts) - len(found) > 1 else []


def _spellings(counts: Counter[str]) -> dict[str, str]:
    """Of labels that differ only in case. `agn` is `AGN`, but `Sb` is not `SB`: those map to themselves."""
    alike, found = defaultdict(list), dict[str, str]()
    for name, _ in counts.most_common():
        alike[name.casefold()].append(name)
    for commonest, *others in alike.values():
        is_hubble_type = re.fullmatch(r"(?i)s[ab0][a-dm]{0,2}|..?", commonest)
        found |= {other: other if is_hubble_type else commonest for other in others}
    return found


def _of_classes(name: str, spelled: list[str | None], which: Array, positive: str | None) -> Target:
    counts = Counter[str]()
    for label, rows in zip(spelled, np.bincount(which, minlength=len(spelled)).tolist(), strict=True):
        if not cells.means_blank(label) and label not in [cells.label(each) for each in USUAL if each < 0]:
            counts[str(label)] += rows
    sought = positives(in_order(counts), [positive], name)[0] if positive else None
    unknown = [each for each in _looks_unknown(counts) if each != sought]
    known = Counter({label: rows for label, rows in counts.items() if label not in unknown})
    relabel, merged = _spellings(known), Counter[str]()
    for label, rows in known.items():
        merged[relabel.get(label, label)] += rows
    sought = sought and relabel.get(sought, sought)
    classes = in_order(label for label, rows in merged.items() if sought or rows >= SMALLEST_CLASS)
    if len(classes) < 2:
        raise SieveError(
            f"'{name}' needs two classes of {SMALLEST_CLASS} rows or more. It has: {listing(in_order(merged))}."
        )
    number = {label: label == sought if sought else index for index, label in enumerate(classes)}
    y = np.array([number.get(relabel.get(str(label), str(label)), np.nan) for label in spelled], float)[which]
    unlabelled = np.array([label not in known for label in spelled])[which]
    return Target(name, y, unlabelled, counts, classes, unknown, relabel, sought, len(classes) < len(merged))


def read_target(source: Source, name: str, positive: str | None) -> Target:
    """Labels are counted over the whole file."""
    spelled, which, numbers, is_measured = list[str | None](), [], [], False
    for batch in source.batches([name]):
        own, places = cells.distinct_labels(batch[name])
        which.append(places + len(spelled))
        spelled += own.tolist()
        numbers.append(batch[name])
        is_measured = not positive and _is_measured(count_values(spelled))
        if is_measured and sum(map(len, which)) >= MEASURED_ROWS:
            break
    if not count_values(spelled):
        raise SieveError(f"{source.path} is an empty table, or '{name}' has no values.")
    if not is_measured:
        return _of_classes(name, spelled, np.concatenate(which), positive)
    values = np.concatenate([cells.numbers(each)[0] for each in numbers])
    gaps = learn_target(values).mask(values)
    known = values[~gaps & np.isfinite(values)]
    return Target(name, np.where(gaps, np.nan, values), gaps, is_redshift=_is_redshift(source, name, known))

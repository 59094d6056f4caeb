"""`skysieve init`: look at a catalogue and write a commented config for it."""

import json
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np

from skysieve.catalogues import cells
from skysieve.catalogues.formats import open_catalogue
from skysieve.catalogues.source import Source
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError, listing
from skysieve.core.layout import RULES
from skysieve.core.limits import MAX_CLASSES
from skysieve.features.placeholders import learn
from skysieve.samples.classes import in_order, positives
from skysieve.workflow.fingerprint import catalogues

# Positions, identifiers and bookkeeping can predict a label without saying anything about the object.
BOOKKEEPING = (
    r"(?i).*(obj|source|spec|row|fib(er|re)|plate|star|solution|[_ ])_?id|id|index|recno|row|column\d+|unnamed.*"
    r"|_?(ra|dec?|g?lon|g?lat|elon|elat|alpha|delta)(_?(j?2000|icrs|deg|obj))?|run|rerun|camcol|field|plate|mjd|epoch.*"
    r"|.*\.(ra|dec|l|b|lon|lat|jd1|jd2|mask)"  # the parts in which astropy saves its coordinates, times and masks
)
UNCERTAINTY = r"(?i)e_.*|.*(_err(or)?|err|_unc)(_.*)?|sig(ra|dec|radec|pm.*)|w\dsig.*"
BANDS = ("ugrizy", "BVRI", "JHK")
SMALLEST_CLASS = 10
MOST_FEATURES = 30
MOSTLY_MISSING = 0.2


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _as_colours(names: list[str]) -> list[str]:
    """Magnitudes in three or more neighbouring bands become colours, with the middle one kept."""
    for bands in BANDS:
        for name in names:
            for at in (match.start() for match in re.finditer(bands[1], name)):
                family = [each for band in bands if (each := name[:at] + band + name[at + 1 :]) in names]
                if len(family) >= 3:
                    rest = _as_colours([each for each in names if each not in family])
                    # The table may have some of these colours as columns already.
                    colours = [f"{a}-{b}" for a, b in pairwise(family)]
                    return list(dict.fromkeys([*colours, family[len(family) // 2], *rest]))
    return names


def _objection(name: str, values: Array, text: Array | None) -> str | None:
    known = values[~learn(name, values).mask(values)]
    faults = {
        "text": text is not None,
        "positions and identifiers": re.fullmatch(BOOKKEEPING, name),
        "spectroscopic, so unlabelled objects lack it": re.fullmatch(r"(?i)redshift|z_?spec|spec_?z", name),
        "uncertainties": re.fullmatch(UNCERTAINTY, name),
        "often missing": len(known) < (1 - MOSTLY_MISSING) * len(values),
        "constant": len(known) and np.ptp(known) == 0,
        "whole numbers, perhaps flags or codes": (known % 1 == 0).all(),
    }
    return next((reason for reason, holds in faults.items() if holds), None)


def _numeric(counts: Counter[str]) -> bool:
    return all(re.fullmatch(cells.NUMBER, name) for name in counts)


def _count_labels(source: Source, target: str, positive: str | None) -> Counter[str]:
    """Over the whole file, unless the target turns out to be a measured quantity."""
    counts = Counter[str]()
    for batch in source.batches([target]):
        for each in batch[target].value_counts().to_pylist():
            if not cells.means_blank(label := cells.label(each["values"])):
                counts[str(label)] += each["counts"]
        if len(counts) > MAX_CLASSES and not positive and _numeric(counts):
            break
    return counts


def _target_lines(counts: Counter[str], target: str, positive: str | None) -> list[str]:
    numeric = _numeric(counts)
    if numeric and not positive and (len(counts) > MAX_CLASSES or sum("." in name for name in counts) > 20):
        return ["task: regression  # the target looks like a measured quantity"]
    lines = ["# Labels: " + listing((f"{_quoted(name)} {counts[name]:,}" for name in in_order(counts)), 20)]
    if "-9" in counts and numeric and sum(name.startswith("-") for name in counts) == 1:
        lines.append("relabel: {-9: null}  # -9 looks like unlabelled, so those rows are dropped")
    if positive:
        return [
            *lines,
            f"positive: {_quoted(positives(in_order(counts), [positive], target)[0])}",
        ]
    lines.append(f"# positive: {_quoted(in_order(counts)[-1])}  # find this label against all the others")
    if min(counts.values()) < SMALLEST_CLASS:
        lines.append(f"min_class_size: {SMALLEST_CLASS}  # smaller classes cannot be cross-validated, and are dropped")
    return lines


def write_starter(
    path: Path, target: str, positive: str | None, columns: list[str] | None, out: Path, table: str | None = None
) -> None:
    if out.exists():
        raise SieveError(f"{out} exists already. Move it, or name another file with --output.")
    source = open_catalogue(catalogues(str(path))[0], columns, table, lambda each: each.column(target))
    target = source.column(target)
    counts = _count_labels(source, target, positive)
    if not counts:
        raise SieveError(f"{path} is an empty table, or '{target}' has no values.")
    usable, left_out = list[str](), dict[str, list[str]]()
    names = [name for name in source.names if name != target and source.names.count(name) == 1]
    for name, column in next(source.batches(names)).items() if names else ():
        reason = _objection(name, *cells.numbers(column[:20_000])) if cells.may_hold_numbers(column) else "text"
        reason = "times and coordinates" if name in source.coordinates else reason
        (left_out.setdefault(reason, []) if reason else usable).append(name)
    features = _as_colours(usable or left_out.pop("whole numbers, perhaps flags or codes", []))
    if not features:
        raise SieveError(f"{path} has no column of measurements to use as a feature.")
    left_out[f"beyond the first {MOST_FEATURES}"] = features[MOST_FEATURES:]
    study = re.sub(r"[^A-Za-z0-9]+", "_", path.name.split(".")[0]).strip("_").lower()[:40] or "study"
    lines = [
        f"data: {_quoted({'path': str(path), 'table': table} if table else str(path))}",
        *([f"columns: {_quoted(columns)}"] if columns else []),
        f"target: {_quoted(target)}",
        *_target_lines(counts, target, positive),
        "# Keep only what the objects to be scored will also have, and nothing that the target was derived from.",
        f"features: {_quoted(features[:MOST_FEATURES])}",
        *(f"# Left out, {why}: {listing(map(_quoted, each), 20)}" for why, each in left_out.items() if each),
        '# where: "r < 20"  # a row filter',
        "# missing: [-9]  # more values that mean not measured; -9999 and the like are known already",
        "# operating_point: {max_contamination: 0.1}  # or min_completeness; needs `positive`",
        "# apply_to:  # catalogues to score with the champion",
        "#   survey: {data: unlabelled.fits, keep: [ra, dec]}",
    ]
    name = _quoted(f"{study}_study" if study in RULES else study)
    out.write_text(f"studies:\n  {name}:\n" + "".join(f"    {line}\n" for line in lines), encoding="utf-8")
    command = "skysieve run" + ("" if out == Path("config.yaml") else f" --configfile {out}")
    print(f"Wrote {out}, with the features {listing(features[:MOST_FEATURES])}.\nCheck them, then: {command}")

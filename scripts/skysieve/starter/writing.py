"""Write the commented config."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.catalogues.counterparts import SEPARATION
from skysieve.core.errors import SieveError, listing
from skysieve.core.limits import MAX_FEATURES
from skysieve.samples.classes import in_order
from skysieve.starter import roles
from skysieve.starter.bands import features_of
from skysieve.starter.joining import open_joined
from skysieve.starter.labels import SMALLEST_CLASS, Target, read_target
from skysieve.starter.leaks import find_leaks
from skysieve.starter.naming import study_name
from skysieve.starter.sample import Column, Sample, read_sample

LEAK = "they predict the target suspiciously well, or go with a column that does"
LINE = 110


@dataclass
class Choice:
    columns: list[Column]  # that the features are made from
    errors: dict[str, str]
    left_out: dict[str, list[str]]  # by reason


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _wrapped(key: str, value: list[str] | dict[str, str]) -> list[str]:
    if len(line := f"{key}: {_quoted(value)}") <= LINE:
        return [line]
    items = [_quoted({name: value[name]})[1:-1] for name in value] if isinstance(value, dict) else map(_quoted, value)
    lines = [" "]
    for item in items:
        lines += [" "] * (len(lines[-1]) + len(item) > LINE)
        lines[-1] += f" {item},"
    return [f"{key}: {line[len(key) + 2]}", *lines, f"{line[-1]}"]


def _choose(sample: Sample, target: Target, separations: list[str]) -> Choice:
    names, values = {each.name.lower() for each in sample.columns}, roles.uncertainties(sample.columns)
    reasons = {each.name: roles.objection(each, names, sample.unlabelled) for each in sample.columns}
    reasons |= dict.fromkeys(reasons.keys() & separations, "separations, which only a survey matched alike would have")
    offered = [each for each in sample.columns if not reasons[each.name] and each.name not in values]
    leaks = find_leaks(offered, target, sample.y)
    if len(leaks) < len(offered):  # or else they are all that there is, and the run will name them
        reasons |= dict.fromkeys(leaks, LEAK)
    for name in reasons:
        if roles.is_error_of(name, target.name):
            reasons[name] = "the target's own error"
    errors: dict[str, str] = {}
    for error, value in values.items():
        if reasons[value] != roles.POSITION and not reasons[error]:  # how well a position is known is a feature
            reasons[error] = reasons[value] or ("second errors" if value in errors else None)
            errors |= {} if reasons[error] else {value: error}
    left_out = defaultdict[str, list[str]](list)
    for name, reason in reasons.items():
        left_out[str(reason)] += [name] * bool(reason)
    used = [each for each in sample.columns if not reasons[each.name] and each.name not in errors.values()]
    return Choice(used, errors, left_out)


def _label_lines(target: Target) -> tuple[list[str], list[str]]:
    """For the config, and for the terminal."""
    if target.is_redshift:
        return ["task: redshift  # each object gets a p(z); for another quantity, write regression"], []
    if not target.counts:
        return ["task: regression  # the target looks like a measured quantity"], []
    counts, notes = target.counts, []
    lines = ["# Labels: " + listing((f"{_quoted(name)} {counts[name]:,}" for name in in_order(counts)), 20)]
    if target.unknown:
        lines.append(f'unlabelled: {_quoted(target.unknown)}  # these look like "unknown", so their rows are scored')
        notes.append(f'These labels look like "unknown", and their rows will be scored: {listing(target.unknown)}.')
    if target.relabel:
        lines.append(f"relabel: {_quoted(target.relabel)}  # these differ from others only in letter case")
        taken = (f"{old} ({'kept apart' if old == new else f'taken as {new}'})" for old, new in target.relabel.items())
        notes.append(f"These labels differ from others only in letter case: {listing(taken)}.")
    if target.positive:
        return [*lines, f"positive: {_quoted(target.positive)}"], notes
    lines.append(f"# positive: {_quoted(in_order(target.classes)[-1])}  # find this label against all the others")
    if target.has_small_classes:
        lines.append(f"min_class_size: {SMALLEST_CLASS}  # smaller classes cannot be cross-validated, and are dropped")
        small = [name for name in in_order(counts) if name not in (*target.classes, *target.unknown, *target.relabel)]
        notes.append(f"These labels have under {SMALLEST_CLASS} rows, which are dropped: {listing(small)}.")
    return lines, notes


def _kept(sample: Sample, left_out: dict[str, list[str]]) -> list[str]:
    """One identifier, and the position."""
    by_name = {each.name: each for each in sample.columns}
    identifiers = [name for name in left_out[roles.IDENTIFIER] if roles.is_unique(by_name[name])]
    return identifiers[:1] + [name for name in left_out[roles.POSITION] if np.isfinite(by_name[name].values).any()][:2]


def _column_lines(sample: Sample, choice: Choice, features: list[str]) -> list[str]:
    codes = [each.name for each in choice.columns if each.kind == "codes" or roles.is_bit_field(each)]
    used = {each.name for each in choice.columns} | set(choice.errors.values())
    words = {each.name: each.words for each in sample.columns if each.words and each.name in used}
    keys: dict[str, Any] = {"errors": choice.errors, "categories": codes, "missing": words}
    keys["keep"] = _kept(sample, choice.left_out)
    return [
        "# Keep only what the objects to be scored will also have, and nothing that the target was derived from.",
        *_wrapped("features", features),
        *(line for key, value in keys.items() if value for line in _wrapped(key, value)),
        *(f"# Left out, {why}: {listing(map(_quoted, each), 40)}" for why, each in choice.left_out.items() if each),
    ]


def write_starter(
    path: Path,
    target: str,
    positive: str | None,
    columns: list[str] | None,
    out: Path,
    table: str | None = None,
    match: dict[str, dict[str, Any]] | None = None,
) -> None:
    if out.exists():
        raise SieveError(f"{out} exists already. Move it, or name another file with --output.")
    source, matches = open_joined(path, table, columns, target, match := match or {})
    labels = read_target(source, source.column(target), positive)
    sample = read_sample(source, labels)
    choice = _choose(sample, labels, [f"{name}_{SEPARATION}" for name in match])
    if not (features := features_of(choice.columns)):
        raise SieveError(f"{path} has no column of measurements to use as a feature.")
    features, choice.left_out[f"past the limit of {MAX_FEATURES:,}"] = features[:MAX_FEATURES], features[MAX_FEATURES:]
    label_lines, notes = _label_lines(labels)
    lines = [
        f"data: {_quoted({'path': str(path), 'table': table} if table else str(path))}",
        *([f"columns: {_quoted(columns)}"] if columns else []),
        *["match:"] * bool(match),
        *(f"  {_quoted(name)}: {_quoted(each)}" for name, each in match.items()),
        f"target: {_quoted(labels.name)}",
        *label_lines,
        *_column_lines(sample, choice, features),
        '# where: "r < 20"  # a row filter',
        "# operating_point: {max_contamination: 0.1}  # or min_completeness; needs `positive`",
        "# apply_to:  # catalogues to score with the champion",
        "#   survey: {data: survey.fits}",
    ]
    name = _quoted(study_name(path))
    out.write_text(f"studies:\n  {name}:\n" + "".join(f"    {line}\n" for line in lines), encoding="utf-8")
    if leaks := choice.left_out[LEAK]:
        notes.append(f"These columns are left out, as {LEAK}: {listing(leaks, 30)}.")
    for column in (each for each in sample.columns if each.name in choice.left_out[roles.MIXED]):
        notes.append(f"'{column.name}' is left out, as it has text among its numbers, such as {column.words[0]!r}.")
    command = "skysieve run" + ("" if out == Path("config.yaml") else f" --configfile {out}")
    print(
        f"Wrote {out}, with the features {listing(features)}.",
        *matches,
        *notes,
        f"Check them, then: {command}",
        sep="\n",
    )

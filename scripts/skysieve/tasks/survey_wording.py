"""A scored survey's account in words, for the closing lines and the report."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from skysieve.catalogues.match_wording import match_line, match_notes
from skysieve.core.errors import listing
from skysieve.tasks.wording import FEW


def _percent(share: float) -> str:
    return f"{share:.1%}" if not 0 < share < 0.002 else f"{100 * share:.2g}%"


def _figure(found: dict[str, Any], name: str, prefix: str = "") -> str:
    value, low, high = found[prefix + name], found[f"{name}_lo"], found[f"{name}_hi"]
    return f"{'unknown' if value is None else _percent(value)} ({_percent(low)} to {_percent(high)})"


def _rates(point: dict[str, Any], prefix: str) -> str:
    return ", ".join(f"{name} {_figure(point, name, prefix)}" for name in ("contamination", "completeness"))


def _why_not(point: dict[str, Any], differs: str | None) -> str:
    name = "contamination" if "max_contamination" in point["goal"] else "completeness"
    goal = point["goal"].get("max_contamination", point["goal"].get("min_completeness"))
    if differs == "features":
        why = "it is too unlike the labelled rows"
    elif name == "contamination" and point["negatives_selected"] < FEW:
        why = f"that is beyond what {point['negatives']:,} negatives can show"
    else:
        why = "the classes overlap too much at its shares, or too few objects are selected to tell"
    return f"A {name} of {goal:.1%} cannot be reached for certain on this survey: {why}."


def each_class(account: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The entries of each class that is sought. The positive one of two has no name."""
    keys = ("selected", "operating_point", "verified", *(f"estimated_fraction{end}" for end in ("", "_lo", "_hi")))
    if isinstance(account["estimated_fraction"], dict):
        for name in account["estimated_fraction"]:
            yield name, {key: (account[key] or {}).get(name) for key in keys}
    elif account["estimated_fraction"] is not None:
        yield "", {key: account[key] for key in keys}


def _class_lines(name: str, found: dict[str, Any]) -> Iterator[str]:
    point, measured, start = found["operating_point"], found["verified"], f"{name}: " * bool(name)
    what = f"selected, expected {_rates(point, 'expected_')}" if point else "predicted"
    yield f"{start}{found['selected']:,} {what}; estimated share {_figure(found, 'estimated_fraction')}."
    if measured:
        figures = f"{_rates(measured, '')}; share {_figure(measured, 'fraction')}"
        yield f"{start}Measured on {measured['checked']:,} checked objects: {figures}."


def _redshift_lines(found: dict[str, Any]) -> Iterator[str]:
    def figure(own: dict[str, Any], name: str, form: str) -> str:
        return f"{own[name]:{form}} ({own[f'{name}_lo']:{form}} to {own[f'{name}_hi']:{form}})"

    start = f"Weighted by {found['weight']}, expected" if found["weight"] else "Expected"
    outliers = f"outliers beyond {found['outlier_cut']:g} {_figure(found, 'outlier_fraction')}"
    yield f"{start} σ_MAD {figure(found, 'sigma_mad', '#.3g')}, {outliers}."
    for each in found["bins"]:
        start = "In all" if each["bin"] == "all" else f"From {each['bin']}"
        mean = f", mean redshift {figure(each, 'mean', '.4f')}" if each["mean"] is not None else ""
        yield f"{start}: {each['rows']:,} objects{mean}."


def _notes(account: dict[str, Any]) -> Iterator[str]:
    yield from account["warnings"]
    yield from (note for each in account["matches"] for note in match_notes(each))
    unmet = defaultdict(list)
    for name, found in each_class(account):
        if (point := found["operating_point"]) and not point["reached"]:
            unmet[_why_not(point, account["differs"])].append(name)
    yield from (f"{listing(names)}: {why}" if any(names) else why for why, names in unmet.items())
    lacked = [name for name, count in account["missing"].items() if count == account["rows"]]
    if (lacked := [name for name in lacked if name not in account["absent"]]) and not account.get("unlabelled"):
        yield f"No row has {listing(lacked)}. What the survey did not observe belongs under `absent`."
    if fitted := account.get("in_training"):
        yield f"{fitted:,} rows were training rows, so their scores are flattered. They are marked `in_training`."


def scored_lines(account: dict[str, Any]) -> list[str]:
    rows, scored = account["rows"], account["rows"] - sum(account["not_scored"].values())
    outside = account["outside_training"]
    line = f"{account['file']}: {rows:,} rows, {rows - scored:,} not scored"
    line += f", {outside:,} ({outside / max(scored, 1):.1%}) outside_training"
    line += f", {account['incomplete']:,} with gaps" * bool(account["incomplete"])
    more = list(map(match_line, account["matches"]))
    more += [each for name, found in each_class(account) for each in _class_lines(name, found)]
    more += _redshift_lines(account["redshifts"]) if account.get("redshifts") else []
    if account["differs"] == "features":
        differing = listing(account["differing_features"], 5) or "how its features go together, or in their tails"
        more.append(f"It differs from the labelled rows in {differing}.")
    more += [account["assumes"]] if account["assumes"] else []
    return [line, *(f"  {each}" for each in more), *(f"  Note: {each}" for each in _notes(account))]

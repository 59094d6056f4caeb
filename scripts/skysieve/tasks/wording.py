"""Sentences that the answer and the closing lines share."""

from collections.abc import Mapping
from typing import Any

from skysieve.core.errors import listing

FEW = 3  # contaminants above a cut


def with_interval(summary: Mapping[str, Any], name: str, form: str) -> str:
    """One of the champion's test metrics."""
    value, low, high = (summary["champion"]["test"][name + end] for end in ("", "_lo", "_hi"))
    return f"{value:{form}} ({low:{form}} to {high:{form}})"


def expected(point: dict[str, Any]) -> str:
    low, high = point["contamination_lo"], point["contamination_hi"]
    return f"{point['expected_contamination']:.1%} ({low:.1%} to {high:.1%})"


def shortfall(point: dict[str, Any]) -> str:
    """Why an operating point was not reached."""
    goal = f"A contamination of {point['goal']['max_contamination']:.1%} cannot be reached"
    if point["negatives_selected"] < FEW:
        goal += f" for certain: it is beyond what {point['negatives']:,} negatives can show"
    return f"{goal}; the nearest is {expected(point)}, by cross-validation."


def scored_lines(account: dict[str, Any]) -> list[str]:
    rows, scored = account["rows"], account["rows"] - sum(account["not_scored"].values())
    outside = account["outside_training"]
    line = f"{account['file']}: {rows:,} rows, {rows - scored:,} not scored"
    line += f", {outside:,} ({outside / max(scored, 1):.1%}) outside_training"
    notes = list(account["warnings"])
    if account["incomplete"]:
        line += f", {account['incomplete']:,} with gaps"
    lacked = [name for name, count in account["missing"].items() if count == rows and name not in account["absent"]]
    if lacked and not account.get("unlabelled"):
        notes.append(f"No row has {listing(lacked)}. What the survey did not observe belongs under `absent`.")
    if point := account["operating_point"]:
        line += f", {account['selected']:,} selected, expected contamination {expected(point)}"
        if outside > 0.1 * scored:
            notes.append("That figure holds only for rows like the training rows, and many of these are not.")
        notes += [] if point["reached"] else [shortfall(point)]
    return [line, *(f"  Note: {each}" for each in notes)]

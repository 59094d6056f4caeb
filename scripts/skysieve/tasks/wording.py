"""Sentences that the answer and the closing lines share."""

from collections.abc import Mapping
from typing import Any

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
    if "min_completeness" in point["goal"]:
        return f"A completeness of {point['goal']['min_completeness']:.1%} cannot be shown with so few positives."
    goal = f"A contamination of {point['goal']['max_contamination']:.1%} cannot be reached"
    if point["negatives_selected"] < FEW:
        goal += f" for certain: it is beyond what {point['negatives']:,} negatives can show"
    return f"{goal}; the nearest is {expected(point)}, by cross-validation."


def by_class(task: Any, values: dict[int, Any]) -> Any:
    """As the result files have it: by the classes' names or, of two, the positive one's alone."""
    if task.has_threshold or not values:
        return values.get(1)
    return {task.class_names[label]: each for label, each in values.items()}


def coverage(summary: Mapping[str, Any]) -> str:
    narrow, wide = (with_interval(summary, name, ".1%") for name in ("coverage68", "coverage95"))
    return f"The objects' own 68% and 95% intervals hold the truth for {narrow} and {wide} of them."


def as_shown(metrics: Mapping[str, Any]) -> dict[str, Any]:
    """The contamination of an empty sample is None, for pages, figures and MLflow. Its 0 would pass for the best."""
    shown = dict(metrics)
    for rows in ("", "cv_", "train_"):
        if metrics.get(f"{rows}completeness") == metrics.get(f"{rows}contamination") == 0:
            shown |= {name: None for name in metrics if name.startswith(f"{rows}contamination")}
    return shown

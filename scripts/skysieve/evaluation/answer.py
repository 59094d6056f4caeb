"""A study's answer in a sentence or two."""

from typing import Any

from skysieve.report.wording import shortfall


def _with_interval(metrics: dict[str, float], name: str, form: str) -> str:
    low, high = metrics[f"{name}_lo"], metrics[f"{name}_hi"]
    return f"{metrics[name]:{form}} ({low:{form}} to {high:{form}})"


def _unreached(point: dict[str, Any] | None) -> str:
    if not point or point["reached"]:
        return ""
    return f" {shortfall(point)} The threshold is set there."


def _cautions(summary: dict[str, Any]) -> str:
    """What the figures cannot be read without."""
    champion, found = summary["champion"], ""
    if champion and not champion["beats_chance"]:
        found += "The champion is no better than chance: nothing shows that it has learnt from these features. "
    used = list(summary["features"])[: champion["n_features"] if champion else None]
    for name, what in list(summary["giveaways"].items())[:3]:
        found += f"The feature '{name}' alone gives {what} away. " * (name in used)
    if set(used) & set(summary["giveaways"]):
        found += "Take it out if it was derived from the target, or if unlabelled objects lack it. "
    return found


def _figures(summary: dict[str, Any], candidates: int) -> str:
    start = "On simulated data: " if summary["simulated"] else ""
    champion, names, objects = (
        summary["champion"],
        summary["class_names"],
        f"{summary['n_test']:,} test objects",
    )
    if not champion:
        return f"{start}{candidates} candidates were measured on {objects}. With `cv_folds: 0`, none is chosen."
    test, name = champion["test"], champion["name"]
    if "members" in champion:
        name = "an ensemble of " + ", ".join(member["model"] for member in champion["members"])
    start = f"{start}{'t' if start else 'T'}he best of {candidates} candidates is {name}. On {objects}"
    if not names:
        errors = [_with_interval(test, each, "#.3g") for each in ("rms", "mae")]
        return f"{start} its rms error is {errors[0]} and its mean absolute error {errors[1]}, with 95% intervals."
    rates = [_with_interval(test, each, ".1%") for each in ("completeness", "contamination")]
    if len(names) == 2:
        start += f", {sum(champion['confusion'][1]):,} of them with {summary['target']} = {names[1]}, its"
    else:
        start += f" in {len(names)} classes, its mean"
    ending = _unreached(summary["operating_point"])
    return f"{start} completeness is {rates[0]} and its contamination {rates[1]}, with 95% intervals.{ending}"


def answer(summary: dict[str, Any], candidates: int) -> str:
    return f"{_figures(summary, candidates)} {_cautions(summary)}".strip()

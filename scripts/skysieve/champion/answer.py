"""A study's answer in a sentence or two."""

from typing import Any

from skysieve.config.keys import MAIN_SET
from skysieve.tasks.task import Task


def _cautions(summary: dict[str, Any]) -> str:
    """What the figures cannot be read without."""
    champion, found = summary["champion"], ""
    if champion and not champion["beats_chance"]:
        found += "The champion is no better than chance: nothing shows that it has learnt from these features. "
    used = champion["features"] if champion else list(summary["features"])
    for name, what in list(summary["giveaways"].items())[:3]:
        found += f"The feature '{name}' alone gives {what} away. " * (name in used)
    if set(used) & set(summary["giveaways"]):
        found += "Take it out if it was derived from the target, or if unlabelled objects lack it. "
    return found


def _figures(task: Task, summary: dict[str, Any]) -> str:
    champion, candidates, objects = summary["champion"], summary["candidates"], f"{summary['n_test']:,} test objects"
    start = "On simulated data: " if summary["simulated"] else ""
    if not champion:
        return f"{start}{candidates} candidates were measured on {objects}. With `cv_folds: 0`, none is chosen."
    members = ", ".join(member["model"] for member in champion.get("members", ()))
    name = f"an ensemble of {members}" if members else champion["name"]
    if champion["feature_set"] != MAIN_SET and members:
        name += f", on the feature set {champion['feature_set']}"
    start += "the" if start else "The"
    return f"{start} best of {candidates} candidates is {name}. On {objects}{task.answer(summary)}"


def answer(task: Task, summary: dict[str, Any]) -> str:
    return f"{_figures(task, summary)} {_cautions(summary)}".strip()

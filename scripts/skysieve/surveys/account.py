"""What is said of a survey, in the file beside its table."""

from collections import Counter
from typing import Any

from skysieve.stats.resampling import TAIL
from skysieve.surveys.comparison import FEATURES, SHARES, Comparison
from skysieve.surveys.decisions import Decisions
from skysieve.tasks.task import Task
from skysieve.tasks.wording import by_class

ASSUMES = {
    None: "It cannot be told from the labelled rows. The figures assume that objects which look alike are alike.",
    SHARES: "Only its class shares differ. The figures assume that each class looks as in the labelled table.",
    FEATURES: (
        "The ranges span several corrections and a margin, and assume that it holds no new kind of object. "
        "Only labels from the survey can settle it."
    ),
}
LOST = "Many rows lack inputs that the labelled rows had. The figures assume that those were lost at random."


def total(accounts: list[dict[str, Any]]) -> dict[str, Any]:
    """Of a survey's files."""
    return accounts[0] | {
        **{key: sum(each[key] for each in accounts) for key in ("rows", "incomplete")},
        **{key: sum((Counter(each[key]) for each in accounts), Counter()) for key in ("not_scored", "missing")},
        "sources": [name for each in accounts for name in each["sources"]],
        "units": {
            name: unit
            for name, unit in accounts[0]["units"].items()
            if all(each["units"].get(name, unit) == unit for each in accounts)
        },
        "warnings": list(dict.fromkeys(warning for each in accounts for warning in each["warnings"])),
    }


def _assumes(task: Task, estimate: Comparison) -> str | None:
    if not (task.classifying or task.pools_densities):
        return None
    if estimate.lost and not estimate.is_shifted:
        return LOST
    return ASSUMES[estimate.differs] + " See `follow_up`." * (estimate.is_shifted and task.classifying)


def described(task: Task, decisions: Decisions) -> tuple[dict[str, Any], list[str]]:
    """With notes."""
    if not (estimate := decisions.estimate):
        return dict.fromkeys(("operating_point", "estimated_fraction", "differs", "assumes")), []
    shares, rule, notes = {label: cut.rates.share for label, cut in decisions.cuts.items()}, estimate.champion.rule, []
    names, points = estimate.champion.recipe.names, rule.points(estimate.fraction)
    differing = [names[at] for at, is_real in estimate.differing_features if is_real and estimate.is_shifted]
    if estimate.fraction is not None and estimate.contradicts(shares[1]):
        notes.append(
            f"`positive_fraction: {estimate.fraction:g}` is used, but the survey suggests {float(shares[1].value):.2g} "
            f"({float(shares[1].low(TAIL)):.2g} to {float(shares[1].high(TAIL)):.2g})."
        )
    values = {label: float(each.value) for label, each in shares.items()}
    if len(values) > 1:  # each class's middle estimate may come from another correction
        values = {label: each / sum(values.values()) for label, each in values.items()}
    # Less than one object of the sample is none.
    lows = {label: float(each.low(TAIL)) for label, each in shares.items()}
    lowest = {label: low if low * len(estimate.X) >= 1 else 0.0 for label, low in lows.items()}
    return {
        "operating_point": by_class(task, {k: points[k] | decisions.cuts[k].described() for k in points}),
        "estimated_fraction": by_class(task, values),
        "estimated_fraction_lo": by_class(task, lowest),
        "estimated_fraction_hi": by_class(task, {label: float(each.high(TAIL)) for label, each in shares.items()}),
        "differs": estimate.differs,
        "differing_features": list(dict.fromkeys(estimate.lost + differing)),
        "assumes": _assumes(task, estimate),
    }, notes

"""What the header of a scored file says of it."""

from datetime import UTC, datetime
from typing import Any

from skysieve import __version__
from skysieve.catalogues.described_writers import About
from skysieve.surveys.decisions import Decisions
from skysieve.surveys.pieces import Pieces
from skysieve.tasks.fitted_value import QUANTILES


def about_scores(pieces: Pieces, decisions: Decisions, kept_units: dict[str, str], study: str) -> About:
    champion, task = pieces.champion, pieces.champion.task
    kept = pieces.names[: pieces.kept]
    units = {name: unit for name in kept if (unit := kept_units.get(name, kept_units.get(name.removeprefix("input_"))))}
    if not task.classifying and (unit := champion.recipe.units.get(champion.recipe.target)):
        units |= dict.fromkeys(("prediction", *QUANTILES), unit)
    facts: dict[str, Any] = {"STUDY": study, "MODEL": " + ".join(member.name for member in champion.members)}
    for label, cut in decisions.cuts.items() if champion.rule.points() else ():
        number = "" if task.has_threshold else label
        facts |= {f"CLASS{number}": task.class_names[label], f"THRESH{number}": float(cut.threshold)}
    facts |= {"CREATOR": "skysieve", "VERSION": __version__, "DATE": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}"}
    return About(units, facts | ({"TRAINING": "simulated"} if champion.simulated else {}))

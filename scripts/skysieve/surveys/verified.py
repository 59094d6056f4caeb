"""The measured rates of a survey, from a follow-up list that has been filled in."""

from pathlib import Path
from typing import Any

import numpy as np

from skysieve.catalogues.cells import means_blank
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError, listing
from skysieve.stats.stratified import measured_rates
from skysieve.surveys.candidates import ROW
from skysieve.surveys.decisions import Decisions
from skysieve.surveys.follow_up import STRATUM, STRATUM_ROWS, SURVEY, read_list
from skysieve.surveys.pieces import Pieces

UNCHECKED, NEW_KIND = -1, -2
ANSWERS = dict.fromkeys(("1", "true", "yes"), 1) | dict.fromkeys(("0", "false", "no"), 0)


def _classes(labels: Array, class_of: dict[str, int | None], is_yes_or_no: bool) -> Array:
    folded = (ANSWERS if is_yes_or_no else {}) | {name.casefold(): each for name, each in class_of.items()}

    def number(label: str | None) -> int:
        if label not in class_of and (means_blank(label) or label in ("?", "-")):
            return UNCHECKED
        found = class_of.get(str(label), folded.get(str(label).casefold(), NEW_KIND))
        return UNCHECKED if found is None else found

    return np.array(list(map(number, labels)), int)


def rates_of_class(listed: dict[str, Array], y: Array, selected: Array, label: int, rows: int) -> dict[str, float]:
    _, first, stratum = np.unique(listed[STRATUM], return_index=True, return_inverse=True)
    # Strata of which the list has no row at all count as one more, with nothing checked.
    sizes = np.append(listed[STRATUM_ROWS][first], rows - listed[STRATUM_ROWS][first].sum())
    counts, possible, checked = np.zeros((len(sizes), 4)), np.zeros((len(sizes), 4), bool), y != UNCHECKED
    np.add.at(counts, (stratum[checked], (2 * selected + (y == label))[checked]), 1)
    possible[stratum, 2 * selected] = possible[stratum, 2 * selected + 1] = True
    if (sizes < counts.sum(axis=1)).any():
        raise SieveError(f"The list's '{STRATUM_ROWS}' do not fit the survey. Leave them as they were written.")
    return measured_rates(counts, sizes, possible)


def measure(
    path: Path, pieces: Pieces, decisions: Decisions, class_of: dict[str, int | None]
) -> tuple[dict[int, dict[str, Any]], list[str]]:
    """By class, for today's selection; and notes."""
    champion, rows = pieces.champion, pieces.rows
    listed = read_list(path, champion.recipe.target)
    if set(listed[SURVEY]) - {pieces.identity}:
        return {}, [f"{path} is not valid any more, and is not used: it was drawn from another version of the survey."]
    if len(set(listed[ROW])) < len(listed[ROW]) or not np.isin(listed[ROW] // rows, 0).all():
        raise SieveError(f"{path} repeats a row, or has one that the survey lacks. Leave '{ROW}' as it was written.")
    labels = listed[champion.recipe.target]
    y, notes = _classes(labels, class_of, champion.task.has_threshold), []
    if not (checked := int((y != UNCHECKED).sum())):
        return {}, [f"{path} has no label yet."]
    if checked < len(y):
        notes.append(f"{len(y) - checked:,} objects of {path} have no label, and are taken to be like those that have.")
    if new := sorted(set(labels[y == NEW_KIND])):
        notes.append(f"The study has no such labels as {listing(new)}, so in {path} they count as contaminants.")
    selected = decisions(pieces.take(listed[ROW])).selected
    return {k: {"checked": checked} | rates_of_class(listed, y, each, k, rows) for k, each in selected.items()}, notes

"""results/index.html: every study that has a report."""

from pathlib import Path
from typing import Any

from skysieve.core.files import read_json
from skysieve.core.layout import INDEX, RESULTS, Folder
from skysieve.report.marks import marked, sentences
from skysieve.report.templates import render
from skysieve.tasks.wording import as_shown

# By metric, its heading and its format. A study has those of its task.
COMPARED = {
    "average_precision": ("average precision", ".3f"),
    "completeness": ("completeness", ".1%"),
    "contamination": ("contamination", ".1%"),
    "rms": ("rms", "#.3g"),
    "cde_loss": ("CDE loss", ".2f"),
    "sigma_mad": ("σ_MAD", "#.3g"),
}
OF_REDSHIFTS = ("cde_loss", "sigma_mad")


def _figures(summary: dict[str, Any]) -> dict[str, tuple[str, str]]:
    """By heading, the value and its interval."""
    test, found = as_shown(summary["champion"]["test"] if summary["champion"] else {}), {}
    for name, (heading, form) in COMPARED.items():
        if name in test and (name not in OF_REDSHIFTS or summary["task"] == "redshift"):
            value, low, high = (test.get(name + end) for end in ("", "_lo", "_hi"))
            is_known = None not in (value, low, high)
            found[heading] = (f"{value:{form}}", f"{low:{form}} to {high:{form}}") if is_known else ("undefined", "")
    return found


def write_index() -> Path:
    folders, status = [Folder(path.parent.name) for path in sorted(RESULTS.glob("*/summary.json"))], marked()
    studies = {each.root.name: read_json(each.summary) for each in folders if each.report.exists()}
    figures = {name: _figures(summary) for name, summary in studies.items()}
    headings = [heading for heading, _ in COMPARED.values() if any(heading in each for each in figures.values())]
    notes = {name: sentences(status.get(name, {})) for name in studies}
    render("index.html.j2", INDEX, studies=studies, notes=notes, figures=figures, headings=headings)
    return INDEX

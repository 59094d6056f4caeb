"""The report stage: one page that needs no other file."""

import re
from base64 import b64encode
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from skysieve import __version__
from skysieve.candidates.candidate import read_candidates
from skysieve.catalogues.match_wording import match_line
from skysieve.core.delivery import deliver
from skysieve.core.files import read_json
from skysieve.core.layout import Folder, beside
from skysieve.report.methods import Citations, kinds_of
from skysieve.report.templates import render
from skysieve.tasks.names import Names
from skysieve.tasks.registry import task_for
from skysieve.tasks.survey_wording import scored_lines
from skysieve.tasks.wording import as_shown


def _survey(folder: Folder, name: str, summary: dict[str, Any]) -> dict[str, Any]:
    """Also draws its figure. Only that needs matplotlib, which takes a second to import."""
    from skysieve.report.style import save
    from skysieve.report.survey_figure import caption_of, survey_figure

    details, png = read_json(folder.details(name)), None
    if figure := survey_figure({"purity": []} | details, Names(summary)):
        save(figure, folder.scored / name, summary["simulated"])
        png = b64encode((folder.scored / f"{name}.png").read_bytes()).decode()
    hidden = r"selected.*|probability_.*|prediction|training_data|missing"
    top = [
        {key: value for key, value in row.items() if not re.fullmatch(hidden, key)} for row in details.get("top", ())
    ]
    for row, whole in zip(top, details.get("top", ()), strict=True):
        row["probability"] = whole.get(f"probability_{whole.get('class')}", whole["probability"])
    lines = scored_lines(details["account"])
    table = Path(details["account"]["file"])
    files = [each.name for each in (table, *beside(table)) if each.exists()]
    return {"name": name, "files": files, "lines": lines, "png": png, "caption": caption_of(details), "top": top}


def write_report(folder: Folder, surveys: Sequence[str] = ()) -> list[Path]:
    """Returns the surveys' figures."""
    summary, candidates = read_json(folder.draft(folder.summary)), read_candidates(folder.evaluation)
    task = task_for(summary["task"], summary["class_names"], summary["outlier_cut"])
    figures = [
        {
            "name": name,
            "model": name.partition("-")[2],
            "caption": caption,
            "png": b64encode((folder.draft(folder.figures) / f"{name}.png").read_bytes()).decode(),
        }
        for name, caption in read_json(folder.captions).items()
    ]
    measured, judge = {name for each in candidates for name in each.metrics}, task.metric(summary["select_by"])
    metrics = [judge, *(each for each in task.metrics if each.in_report and each.name in measured and each != judge)]
    shown = {"s": summary, "task": task, "judge": judge, "rows": candidates, "figures": figures, "metrics": metrics}
    names = [*surveys, *([Path(summary["unlabelled"]["file"]).stem] if summary["unlabelled"] else [])]
    shown["surveys"] = [_survey(folder, name, summary) for name in names]
    details = read_json(folder.evaluation / "diagnostics.json") if summary["champion"] else {}
    shown["answer"] = as_shown(summary["champion"]["test"]) if details else {}
    shown |= {"names": Names(summary), "kinds": kinds_of(candidates), "cite": Citations()}
    shown |= {"thresholds": details.get("thresholds"), "version": __version__, "date": datetime.now(UTC).date()}
    render("report.html.j2", folder.draft(folder.report), match_line=match_line, **shown)
    deliver(folder, "report")
    drawn = [each["name"] for each in shown["surveys"] if each["png"]]
    return [folder.scored / f"{name}.{form}" for name in drawn for form in ("png", "pdf")]

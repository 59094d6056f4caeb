"""The report stage: one page that needs no other file."""

from base64 import b64encode

from skysieve.candidates.candidate import read_candidates
from skysieve.core.delivery import deliver
from skysieve.core.files import read_json
from skysieve.core.layout import Folder
from skysieve.report.templates import render
from skysieve.tasks.registry import task_for
from skysieve.tasks.wording import expected


def write_report(folder: Folder) -> None:
    summary, candidates = read_json(folder.draft(folder.summary)), read_candidates(folder.evaluation)
    task = task_for(summary["task"], summary["class_names"])
    figures = [
        {
            "name": name,
            "kind": name.split("-")[0],
            "caption": caption,
            "png": b64encode((folder.draft(folder.figures) / f"{name}.png").read_bytes()).decode(),
        }
        for name, caption in read_json(folder.captions).items()
    ]
    measured, judge = {name for each in candidates for name in each.metrics}, task.metric(summary["select_by"])
    metrics = [judge, *(each for each in task.metrics if each.in_report and each.name in measured and each != judge)]
    shown = {"s": summary, "task": task, "judge": judge, "rows": candidates, "figures": figures, "metrics": metrics}
    render("report.html.j2", folder.draft(folder.report), expected=expected, **shown)
    deliver(folder, "report")

"""The report stage: one page that needs no other file."""

from base64 import b64encode

from skysieve.delivery import deliver
from skysieve.files import read_json
from skysieve.layout import Folder
from skysieve.plots.captions import CAPTIONS
from skysieve.report.templates import render
from skysieve.report.wording import expected
from skysieve.stats.names import REGRESSION, spoken

SHOWN = ("average_precision", "completeness", "contamination", "accuracy", "roc_auc", *REGRESSION)


def write_report(folder: Folder) -> None:
    summary, rows = read_json(folder.draft(folder.summary)), read_json(folder.evaluation / "rows.json")
    figures = [
        {
            "name": name,
            "kind": (kind := name.split("-")[0]),
            "caption": CAPTIONS[kind],
            "png": b64encode((folder.draft(folder.figures) / f"{name}.png").read_bytes()).decode(),
        }
        for name in read_json(folder.plotted / "figures.json")
    ]
    figures.sort(key=lambda figure: list(CAPTIONS).index(figure["kind"]))
    measured = {name for row in rows for name in row["metrics"]}
    metrics = [name for name in dict.fromkeys((summary["select_by"], *SHOWN)) if name in measured]
    shown = {"s": summary, "rows": rows, "figures": figures, "metrics": metrics}
    render("report.html.j2", folder.draft(folder.report), spoken=spoken, expected=expected, **shown)
    deliver(folder, "report")

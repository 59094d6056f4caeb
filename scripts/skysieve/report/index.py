"""results/index.html: every study that has a report."""

from pathlib import Path

from skysieve.files import read_json
from skysieve.layout import RESULTS, Folder
from skysieve.report.templates import render


def write_index() -> Path:
    folders = [Folder(path.name) for path in sorted(RESULTS.iterdir())]
    summaries = [read_json(each.summary) for each in folders if each.report.exists() and each.summary.exists()]
    render("index.html.j2", RESULTS / "index.html", summaries=summaries)
    return RESULTS / "index.html"

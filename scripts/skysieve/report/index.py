"""results/index.html: every study that has a report."""

from pathlib import Path

from skysieve.core.files import read_json
from skysieve.core.layout import INDEX, RESULTS, Folder
from skysieve.report.marks import marked, sentences
from skysieve.report.templates import render


def write_index() -> Path:
    folders, status = [Folder(path.parent.name) for path in sorted(RESULTS.glob("*/summary.json"))], marked()
    studies = {each.root.name: read_json(each.summary) for each in folders if each.report.exists()}
    render("index.html.j2", INDEX, studies=studies, notes={name: sentences(status.get(name, {})) for name in studies})
    return INDEX

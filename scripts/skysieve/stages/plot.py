"""The plot stage: every figure that the study has, and a list of them with their captions."""

from pathlib import Path

from skysieve.core.delivery import deliver
from skysieve.core.files import write_json
from skysieve.core.layout import Folder
from skysieve.core.parallel import ordered_map
from skysieve.report.gallery import figures_of
from skysieve.report.results import Results
from skysieve.report.style import FORMS, save


def plot(folder: Folder, workers: int) -> list[Path]:
    """Returns the files."""
    results, drawn = Results(folder), folder.draft(folder.figures)
    figures = {each.name: each for each in figures_of(results)}
    drawn.mkdir(parents=True, exist_ok=True)

    def draw(name: str) -> str:
        figure, caption = figures[name].draw()
        save(figure, drawn / name, results.summary["simulated"])
        return caption

    write_json(folder.captions, dict(zip(figures, ordered_map(draw, figures, workers), strict=True)))
    deliver(folder, "plot")
    return [drawn / f"{name}.{form}" for name in figures for form in FORMS]

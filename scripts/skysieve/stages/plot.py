"""The plot stage: every figure that the study has, and a list of them with their captions."""

from pathlib import Path

from skysieve.core.delivery import deliver
from skysieve.core.files import write_json
from skysieve.core.layout import Folder
from skysieve.core.parallel import ordered_map
from skysieve.report.gallery import figures_of
from skysieve.report.results import Results
from skysieve.report.style import save


def plot(folder: Folder, workers: int) -> list[Path]:
    """Returns the pictures."""
    results, drawn = Results(folder), folder.draft(folder.figures)
    figures = {each.name: each for each in figures_of(results)}
    drawn.mkdir(parents=True, exist_ok=True)
    simulated = results.summary["simulated"]
    list(ordered_map(lambda name: save(figures[name].draw(), drawn / name, simulated), figures, workers))
    write_json(folder.captions, {name: each.caption for name, each in figures.items()})
    deliver(folder, "plot")
    return [drawn / f"{name}.png" for name in figures]

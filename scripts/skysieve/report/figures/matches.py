"""How far the labelled rows are from their counterparts."""

import numpy as np

from skysieve.report.gallery import Drawn, study_figure
from skysieve.report.palette import COLOURS
from skysieve.report.results import Results
from skysieve.report.style import panels, short


@study_figure("separations", 90, when=lambda results: any(each["radius"] for each in results.summary["matches"]))
def separations(results: Results) -> Drawn:
    matches = [each for each in results.summary["matches"] if each["radius"]]
    figure, cells = panels(0.6 + 3.4 * len(matches), 3, 1, len(matches))
    for axes, found in zip(np.ravel(cells), matches, strict=True):
        edges = np.linspace(0, 1, len(found["separations"]) + 1)
        by_chance = found["usable"] * -np.diff((1 - (found["chance"] or 0)) ** edges**2)
        axes.stairs(found["separations"], edges * found["radius"], fill=True, color=COLOURS[0], label="matched")
        axes.stairs(by_chance, edges * found["radius"], baseline=None, color=COLOURS[1], ls="--", label="by chance")
        axes.set(title=short(found["name"]), xlabel="separation (arcsec)", ylabel="pairs")
        axes.legend()
    return figure, (
        "The separations of the matched pairs. The dashed line is what shifted positions find by chance; pairs near "
        "it are probably unrelated."
    )

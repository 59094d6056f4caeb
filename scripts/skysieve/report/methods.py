"""What the methods paragraph says of a study's models, and the papers that it cites."""

from typing import NamedTuple

from skysieve.candidates.candidate import Candidate
from skysieve.config.models import MODELS

REFERENCES = {
    "Astropy Collaboration 2022": "ApJ, 935, 167",
    "Bishop 1994": "Mixture Density Networks, Aston University report NCRG/94/004",
    "Breiman 1996": "Machine Learning, 24, 123",
    "Breiman 2001": "Machine Learning, 45, 5",
    "Breiman et al. 1984": "Classification and Regression Trees (Wadsworth)",
    "Clopper & Pearson 1934": "Biometrika, 26, 404",
    "Cortes & Vapnik 1995": "Machine Learning, 20, 273",
    "Efron 1979": "Annals of Statistics, 7, 1",
    "Freund & Schapire 1997": "Journal of Computer and System Sciences, 55, 119",
    "Friedman 2001": "Annals of Statistics, 29, 1189",
    "Geurts et al. 2006": "Machine Learning, 63, 3",
    "Ivezić et al. 2014": "Statistics, Data Mining, and Machine Learning in Astronomy (Princeton)",
    "Izbicki & Lee 2017": "Electronic Journal of Statistics, 11, 2800",
    "Ke et al. 2017": "Advances in Neural Information Processing Systems, 30",
    "Mölder et al. 2021": "F1000Research, 10, 33",
    "Pedregosa et al. 2011": "Journal of Machine Learning Research, 12, 2825",
    "Williams & Seeger 2001": "Advances in Neural Information Processing Systems, 13",
}


class Citations:
    """Collects the papers as the paragraph cites them."""

    def __init__(self) -> None:
        self._cited: set[str] = set()

    def __call__(self, paper: str) -> str:
        self._cited.add(paper)
        return paper

    def references(self) -> list[str]:
        return [", ".join(filter(None, [paper, REFERENCES.get(paper)])) for paper in sorted(self._cited)]


class Kind(NamedTuple):
    about: str
    paper: str


def kinds_of(candidates: list[Candidate]) -> dict[str, Kind]:
    """By the config's name for each model that was fitted. A user's own estimator goes by its import path."""
    known = {path: Kind(one.about, one.cite) for one in MODELS.values() for path in (one.classifier, one.regressor)}
    fitted = (each for each in candidates if not each.members and not each.reason)
    return {each.model: known.get(each.estimator, Kind(each.estimator, "")) for each in fitted}

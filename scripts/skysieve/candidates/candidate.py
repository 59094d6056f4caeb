"""One model at one grid point and number of features, with its figures. Only out-of-fold ones rank it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.config.keys import MAIN_SET
from skysieve.config.models import Params
from skysieve.core.files import read_json, write_json
from skysieve.tasks.task import Metric
from skysieve.tasks.wording import as_shown


@dataclass
class Candidate:
    model: str  # its entry under `models`
    name: str
    params: Params  # the grid point
    n_features: int
    feature_set: str = MAIN_SET
    place: int = 0  # in the model's whole list of candidates
    off_centre: float = 0  # how far that is from the middle of the list
    estimator: str = ""  # the import path
    settings: Params = field(default_factory=dict)  # the grid point with the table's defaults
    reason: str | None = None  # why it failed
    metrics: dict[str, Any] = field(default_factory=dict)
    roc: list[dict[str, Any]] = field(default_factory=list)
    fit_seconds: float | None = None  # on all of the training rows
    start: float = 0  # of its first fit
    end: float = 0  # of its last
    folder: str = ""  # of its fit job
    tree: dict[str, Any] | None = None  # the first cuts, of a single tree
    members: list[dict[str, Any]] = field(default_factory=list)  # of an ensemble
    champion: bool = False
    tied_with_champion: bool | None = None

    @property
    def status(self) -> str:
        return "failed" if self.reason else "ok"

    @property
    def shown(self) -> dict[str, Any]:
        return as_shown(self.metrics)

    @property
    def stem(self) -> Path:
        """Its scores and its fit are saved under this name, if it leads by some metric."""
        return Path(self.folder, str(self.place))

    def arrays(self) -> Any:
        return np.load(f"{self.stem}.npz")

    def standing(self, metric: Metric) -> tuple[Any, ...]:
        """Sorts best first. A tie, or a study with no cross-validation, goes to the middle of the grid."""
        score = self.metrics.get(f"cv_{metric.name}")
        is_rival = self.feature_set != MAIN_SET
        return bool(self.reason), -metric.merit * (score or 0), is_rival, self.model, self.off_centre, self.place

    def run_params(self) -> Params:
        return {"model": self.model, "feature_set": self.feature_set, "n_features": self.n_features} | self.settings

    def run_details(self) -> dict[str, Any]:
        return {
            "stage": "fit",
            "tags": {"model": self.model} | ({"decision_rule": "own threshold"} if self.roc else {}),
            "failed": self.reason,
            "start": self.start,
            "end": self.end,
        }


def set_suffix(feature_set: str) -> str:
    """How a candidate's name ends."""
    return "" if feature_set == MAIN_SET else f" feature_set={feature_set}"


def write_candidates(candidates: Sequence[Candidate], folder: Path) -> None:
    write_json(folder / "candidates.json", list(map(asdict, candidates)))


def read_candidates(folder: Path) -> list[Candidate]:
    return [Candidate(**each) for each in read_json(folder / "candidates.json")]


def best(candidates: Iterable[Candidate], metric: Metric) -> Candidate:
    return min(candidates, key=lambda each: each.standing(metric))


def by_model(candidates: Iterable[Candidate], feature_set: str = MAIN_SET) -> dict[str, list[Candidate]]:
    """Those that were fitted on this set, of each model that has any."""
    found = defaultdict(list)
    for each in candidates:
        if not each.reason and each.feature_set == feature_set:
            found[each.model].append(each)
    return dict(found)

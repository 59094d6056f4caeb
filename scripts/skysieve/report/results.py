"""The results that figures are drawn from."""

from typing import Any

from skysieve.candidates.candidate import Candidate, best, by_model, read_candidates
from skysieve.candidates.demands import task_of
from skysieve.core.files import read_json
from skysieve.core.layout import Folder
from skysieve.samples.dataset import Dataset


class Results:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.summary: dict[str, Any] = read_json(folder.draft(folder.summary))
        self.data = Dataset.load(folder.dataset)
        self.task = task_of(self.data)
        self.metric = self.task.metric(self.summary["select_by"])
        self.models = by_model(read_candidates(folder.evaluation))
        self.details = read_json(folder.evaluation / "diagnostics.json") if self.summary["champion"] else {}
        self.features = list(self.data.facts.features)
        # A bare 0 or 1 in a legend says nothing.
        names, target = self.task.class_names, self.data.facts.target
        self.classes = [f"{target} {name}" if name.lstrip("-").isdigit() else name for name in names]

    def best(self, model: str, n_features: int | None = None) -> Candidate:
        """Without cross-validation, this is the middle of the model's grid."""
        return best((each for each in self.models[model] if n_features in (None, each.n_features)), self.metric)

"""The results that figures are drawn from."""

from typing import Any

from skysieve.data.dataset import Dataset
from skysieve.files import read_json
from skysieve.fitting.choice import Row, best
from skysieve.fitting.results import by_model
from skysieve.layout import Folder


class Study:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.summary: dict[str, Any] = read_json(folder.draft(folder.summary))
        self.data = Dataset.load(folder.dataset)
        self.models = by_model(read_json(folder.evaluation / "rows.json"))
        self.details = read_json(folder.evaluation / "diagnostics.json") if self.summary["champion"] else {}
        self.features: list[str] = list(self.summary["features"])
        self.metric: str = self.summary["select_by"]
        names, target = self.summary["class_names"], self.summary["target"]
        # A bare 0 or 1 in a legend says nothing.
        self.classes: list[str] = [f"{target} {name}" if name.lstrip("-").isdigit() else name for name in names]

    def best(self, model: str, n_features: int | None = None) -> Row:
        """Without cross-validation, this is the middle of the model's grid."""
        return best((row for row in self.models[model] if n_features in (None, row["n_features"])), self.metric)

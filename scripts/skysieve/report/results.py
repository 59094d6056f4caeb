"""The results that figures are drawn from."""

from typing import Any

from skysieve.candidates.candidate import Candidate, best, by_model, read_candidates
from skysieve.candidates.demands import task_of
from skysieve.config.keys import MAIN_SET
from skysieve.core.files import read_json
from skysieve.core.layout import Folder
from skysieve.report.style import short
from skysieve.samples.dataset import Dataset
from skysieve.tasks.names import Names


class Results:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.summary: dict[str, Any] = read_json(folder.draft(folder.summary))
        self.data = Dataset.load(folder.dataset)
        self.task = task_of(self.data)
        self.metric = self.task.metric(self.summary["select_by"])
        self.models = by_model(read_candidates(folder.evaluation))
        self.details = read_json(folder.evaluation / "diagnostics.json") if self.summary["champion"] else {}
        self.names = Names(self.summary)
        self.classes = self.names.classes

    def label(self, text: str, most: int = 40) -> str:
        """For an axis."""
        return short(self.names.with_unit(text), most)

    @property
    def leading_columns(self) -> list[int]:
        """Those of the measured features, the champion's most important first."""
        texts = [each.text for each in self.data.recipe.features]
        ranked = [each["feature"] for each in self.details.get("importance", ())]
        places = dict.fromkeys(map(texts.index, [*ranked, *self.summary["feature_sets"][MAIN_SET]]))
        return [place for place in places if place not in self.data.recipe.categories] or list(places)

    def feature(self, column: int) -> str:
        return self.data.recipe.features[column].text

    def best(self, model: str, n_features: int | None = None) -> Candidate:
        """Without cross-validation, this is the middle of the model's grid."""
        return best((each for each in self.models[model] if n_features in (None, each.n_features)), self.metric)

"""What two classes and several have in common."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.errors import listing
from skysieve.stats.calibration import Curve, fit_curve
from skysieve.stats.curves import roc_curve
from skysieve.tasks import class_rates
from skysieve.tasks.class_metrics import METRICS, Scores, class_counts, matrix
from skysieve.tasks.giveaways import roughness
from skysieve.tasks.task import Outcome, Task
from skysieve.tasks.wording import as_shown, with_interval

FEWEST_MEMBERS = 10  # to tell whether a feature gives a class away
SMOOTH = 0.02
UNLIKELY = 0.1


class Classes(Task):
    key = "classification"
    classifying = True
    metrics = METRICS
    default_metric = "average_precision"
    number_format = "%.4f"

    def strata(self, y: Array) -> Array:
        return y

    def by_class(self, values: Array) -> Array:
        scores: Any = self.prediction(values)
        return scores.by_class()

    def explained(self, prediction: Scores, labels: Array) -> Array:
        own = prediction.by_class()[np.arange(len(labels)), labels].clip(1e-9, 1 - 1e-9)
        return np.log(own / (1 - own))

    def suspect(self, y: Array, prediction: Scores) -> Array:
        scores = prediction.by_class()
        return (scores[np.arange(len(y)), y] < UNLIKELY) & (scores.max(axis=1) > 0.5)

    def against_truth(self, y: Array, prediction: Scores) -> list[tuple[Array, Array]]:
        return [(y == label, score) for label, score in prediction.sought().items()]

    def calibration(self, y: Array, prediction: Scores, weight: Array) -> list[Curve]:
        return [fit_curve(*pair, weight) for pair in self.against_truth(y, prediction)]

    def counts(self, outcome: Outcome) -> dict[str, int]:
        return {"n_selected": round(outcome.part(class_counts)[2].sum())}

    def curves(self, y: Array, prediction: Scores, weight: Array) -> list[dict[str, Any]]:
        return [
            roc_curve(y == label, score, weight) | {"class": label, "name": self.class_names[label]}
            for label, score in prediction.sought().items()
        ]

    def examine(self, outcome: Outcome, features: Mapping[str, Array]) -> tuple[dict[str, Any], dict[str, Any]]:
        confusion = outcome.part(matrix)[..., 0].round().astype(int)
        return {"confusion": confusion, "per_class": class_rates.per_class(outcome, self.class_names)}, {
            "selection_function": class_rates.selection_function(outcome, features),
            "reliability": class_rates.reliability(outcome),
            "roc": self.curves(outcome.y, outcome.prediction, outcome.evidence.weight),
        }

    def figures_of_part(self, outcome: Outcome) -> dict[str, Any]:
        counts = np.bincount(outcome.y)
        classes = {self.class_names[k]: counts[k] for k in np.argsort(-counts, kind="stable") if counts[k]}
        return {"classes": classes, "figures": class_rates.of_part(outcome, 1 if self.has_threshold else None)}

    def given_away(self, ordered: Array) -> str | None:
        members = {name: ordered == label for label, name in enumerate(self.class_names)}
        testable = {name: each for name, each in members.items() if min(each.sum(), (~each).sum()) >= FEWEST_MEMBERS}
        if not (told := [name for name, each in testable.items() if roughness(1.0 * each) < SMOOTH]):
            return None
        return "the label" if len(told) == len(members) else f"the class {listing(told)}"

    @staticmethod
    def rates(summary: Mapping[str, Any]) -> str:
        found, dirty = (with_interval(summary, name, ".1%") for name in ("completeness", "contamination"))
        if as_shown(summary["champion"]["test"])["contamination"] is None:
            return f"completeness is {found}, with a 95% interval. It selects none, so its contamination is undefined."
        return f"completeness is {found} and its contamination {dirty}, with 95% intervals."

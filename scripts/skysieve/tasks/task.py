"""What a task must say about itself. No code outside this folder asks how many classes there are."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.core.errors import SieveError, suggest
from skysieve.models.scatter import Scatter
from skysieve.stats.evidence import Evidence
from skysieve.stats.metrics import Tally


@dataclass
class Prediction:
    """What a model says of each row. Each task has a type of its own, which gives `values` their meaning."""

    values: Array

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(self.values[rows])

    def chosen(self) -> Array:
        """By the estimator's own rule."""
        return self.values

    @property
    def lacks_density(self) -> bool:
        """Of a task that has densities, before a `Scatter` has given it one."""
        return False


class Labels(NamedTuple):
    """A column of text."""

    names: list[str]
    codes: Array


@dataclass
class Outcome:
    """Predictions beside the truth, with the rows as they are or as the bootstrap draws them."""

    task: Any
    y: Array
    prediction: Any
    chosen: Array
    rows: Tally
    evidence: Evidence
    _parts: dict[Any, Any] = field(default_factory=dict)
    _of_rows: dict[Any, Any] = field(default_factory=dict)

    def resampled(self) -> Outcome:
        return replace(self, rows=self.evidence.bootstrap, _parts={})

    def of_rows(self, work: Callable[[Outcome], Any]) -> Any:
        """A step that is the same however the rows are drawn."""
        if work not in self._of_rows:
            self._of_rows[work] = work(self)
        return self._of_rows[work]

    def part(self, work: Callable[[Outcome], Any]) -> Any:
        """A step that several metrics share, worked out once."""
        if work not in self._parts:
            self._parts[work] = work(self)
        return self._parts[work]


@dataclass(frozen=True)
class Metric:
    name: str
    measure: Callable[[Outcome], Array]  # a value for each replicate of `rows`
    # From the outcome, the value and its replicates. By default, their percentiles.
    interval: Callable[[Outcome, float, Array], tuple[float, float]] | None = None
    lower_is_better: bool = False
    selectable: bool = False
    in_report: bool = True
    of_density: bool = False
    applies: Callable[[Array], bool] = lambda y: True
    label: str = ""

    @property
    def spoken(self) -> str:
        return self.label or self.name.replace("_", " ")

    @property
    def merit(self) -> int:
        """The sign that makes a larger value the better one."""
        return -1 if self.lower_is_better else 1


@declared("estimator's rule")
@dataclass
class Rule:
    """How predictions become decisions. `fraction` is a survey's share of positives, where a task has those."""

    def operating_point(self, fraction: float | None = None) -> dict[str, Any] | None:
        """Of the positive class, if there is one."""
        return None

    def points(self, fraction: float | None = None) -> dict[int, dict[str, Any]]:
        """Those of the classes that are selected by a threshold."""
        return {}

    def odds_factor(self, fraction: float | None) -> float:
        return 1.0

    def decide(self, prediction: Prediction, fraction: float | None = None) -> tuple[Prediction, Array]:
        """The prediction as it holds for such a survey, and what is chosen."""
        return prediction, prediction.chosen()


@dataclass
class Task(ABC):
    """To add one, write a module in this folder with a `@declared` subclass that sets `key`."""

    class_names: list[str]

    key: ClassVar[str]  # the config's `task`
    classifying: ClassVar[bool] = False
    has_threshold: ClassVar[bool] = False
    pools_densities: ClassVar[bool] = False  # its ensemble blends whole densities, and its surveys get an n(z)
    prediction: ClassVar[type[Prediction]]
    metrics: ClassVar[Sequence[Metric]]
    default_metric: ClassVar[str]
    number_format: ClassVar[str] = "%#.3g"

    @classmethod
    def suits(cls, class_names: list[str]) -> bool:
        return True

    @classmethod
    def metric(cls, select_by: str | None) -> Metric:
        offered = {each.name: each for each in cls.metrics if each.selectable}
        if (name := select_by or cls.default_metric) not in offered:
            raise SieveError(f"select_by cannot be '{name}' for {cls.key}. {suggest(name, offered)}")
        return offered[name]

    @property
    def outputs(self) -> int:
        """How many scores a model must fit."""
        return len(self.class_names) if len(self.class_names) > 2 else 1

    def require_threshold(self, key: str) -> None:
        if not self.has_threshold:
            raise SieveError(f"`{key}` needs two classes. Name one as `positive`, or leave it out.")

    def from_estimator(self, output: Array) -> Prediction:
        """`output` is a regressor's predictions, or a classifier's column for each class."""
        return self.prediction(output)

    def scattered(self, prediction: Prediction, scatter: Scatter | None, X: Array) -> Prediction:
        """With a density about each fitted value."""
        return prediction

    def check_targets(self, y: Array, name: str) -> None:  # noqa: B027
        """Refuses those that the task cannot fit."""

    @property
    def sought(self) -> list[int]:
        """The classes that are told from the rest."""
        return []

    def by_class(self, values: Array) -> Array:
        """A prediction's values as rows x classes. Where there are none, all rows are of one."""
        return np.ones((len(values), 1))

    def read(self, table: Any) -> Array:
        """As much of a prediction's values as `by_class` needs, from its `columns` in an Arrow table."""
        return np.zeros(len(table))

    def decided(self, probabilities: Array, selected: Mapping[int, Array]) -> dict[str, Array | Labels]:
        """The columns that change with a survey's shares and thresholds."""
        return {}

    def selections(self, selected: Mapping[int, Array]) -> dict[str, Array | Labels]:
        """The columns of the classes' thresholds."""
        return {}

    def explained(self, prediction: Any, labels: Array) -> Array:
        """The number that features' shares add up to."""
        return prediction.chosen()

    def strata(self, y: Array) -> Array:
        """What the split and the folds keep in proportion."""
        return np.zeros(len(y), int)

    def calibration(self, y: Array, prediction: Any, weight: Array) -> list[Any]:
        return []

    def calibrated(self, prediction: Any, curves: list[Any]) -> Prediction:
        return prediction

    def for_blend(self, prediction: Any) -> Prediction:
        """As much of a member's prediction as the ensemble takes."""
        return prediction

    def summed(self, values: Array) -> Prediction:
        """From the weighted sum of an ensemble's members."""
        return self.prediction(values)

    def pooled(self, weights: Array, members: Sequence[Any]) -> Prediction:
        return self.summed(np.sum([w * each.values for w, each in zip(weights, members, strict=True)], axis=0))

    def rule(self, y: Array, calibrated: Any, weight: Array, goal: dict[str, float]) -> Rule:
        return Rule()

    def counts(self, outcome: Outcome) -> dict[str, int]:
        """Leaderboard columns that have no interval."""
        return {}

    def curves(self, y: Array, prediction: Any, weight: Array) -> list[dict[str, Any]]:
        return []

    def examine(self, outcome: Outcome, features: Mapping[str, Array]) -> tuple[dict[str, Any], dict[str, Any]]:
        """More on the champion's test rows, for the summary and for the figures. The best feature comes first."""
        return {}, {}

    def fewest_rows(self, y: Array) -> int:
        """Of any stratum, which is what limits a score's precision."""
        return int(np.unique(self.strata(y), return_counts=True)[1].min())

    def figures_of_part(self, outcome: Outcome) -> dict[str, Any]:
        """For some of the test rows, however few: under `figures`, each one's `value`, `lo` and `hi` by its name."""
        return {"figures": {}}

    @abstractmethod
    def against_truth(self, y: Array, prediction: Any) -> list[tuple[Array, Array]]:
        """Pairs of a truth and the score that should rise with it."""

    @abstractmethod
    def suspect(self, y: Array, prediction: Any) -> Array:
        """The rows whose target is probably wrong."""

    @abstractmethod
    def blend_weights(self, y: Array, calibrated: Sequence[Any], weight: Array) -> Array: ...

    @abstractmethod
    def given_away(self, ordered: Array) -> str | None:
        """What a feature gives away, if the targets come in this order when sorted by it."""

    @abstractmethod
    def columns(self, prediction: Any, chosen: Array) -> dict[str, Array | Labels]:
        """Those of a scored table."""

    @abstractmethod
    def answer(self, summary: Mapping[str, Any]) -> str:
        """The champion's figures, to follow "On 2,500 test objects"."""

"""
Open a model of format 1, which 0.1.0 and 0.2.0 saved as a pickle of their own classes. Each of those is read as a
bare record, and turned into today's objects. All that is known of that format is here.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.champion.champion import Champion
from skysieve.champion.coverage import Coverage
from skysieve.champion.format2 import PlainMember
from skysieve.champion.member import Member, form_of
from skysieve.core.arrays import Array
from skysieve.features.expressions import DIFFERENCE, Expression
from skysieve.features.placeholders import Placeholders
from skysieve.features.recipe import Recipe
from skysieve.models import forms, old_trees
from skysieve.models.mixture import Mixture
from skysieve.models.outputs import plain
from skysieve.models.scaling import Scaling
from skysieve.models.sweeps import neighbours
from skysieve.stats.calibration import Curve
from skysieve.stats.threshold import Cuts
from skysieve.tasks.blend import Blend
from skysieve.tasks.registry import task_for
from skysieve.tasks.task import Rule
from skysieve.tasks.two_classes import Threshold


@cache
def _record_type(module: str, name: str) -> type:
    return type(name, (), {"__module__": module})


class _Reader(old_trees.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return _record_type(module, name) if module.startswith("skysieve.") else super().find_class(module, name)


class _CountedCuts(Cuts):
    """These chose a threshold by the bare counts, and must go on selecting the same objects."""

    def judged_others(self) -> tuple[Array, Array]:
        return self.others, self.others


@dataclass
class _Nearest:
    """The first k of a query for more neighbours, which orders equal distances in its own way."""

    estimator: Any
    point: dict[str, Any]
    y: Array

    def __call__(self, X: Array) -> Array:
        return neighbours(self.estimator, X, [self.point], self.y)[0]


@dataclass
class _UsersOwn:
    estimator: Any

    def __call__(self, X: Array) -> Array:
        return plain(self.estimator, X)


def _layers(old: Any) -> list[tuple[Array, Array]]:
    """0.1.0 saved one network, with no axis of networks."""
    return [(w.reshape(-1, *w.shape[-2:]), bias.reshape(-1, 1, bias.shape[-1])) for w, bias in old.layers_]


OWN_FORMS = {
    "NetworkClassifier": lambda old: forms.ClassNetworks(_layers(old)),
    "NetworkRegressor": lambda old: forms.ValueNetworks(_layers(old), old.centre_, old.spread_),
    "GMMBayes": lambda old: forms.ClassMixtures(
        old.log_prior_, [Mixture(each.means, each.whiteners, each.log_peaks) for each in old.mixtures_]
    ),
    "BinnedNB": lambda old: forms.ClassHistograms(old.log_prior_, old.edges_, old.log_share_),
    "KDEBayes": lambda old: forms.ClassDensities([forms.KernelSum(X, w, old.gamma_) for X, w in old.members_]),
    "LinearSVM": lambda old: forms.Margins([forms.Plane(*each) for each in old.machines_]),
    "KernelSVM": lambda old: forms.Margins([forms.KernelSum(*each) for each in old.machines_]),
    "KernelRidge": lambda old: forms.KernelSum(old.centres_, old.coef_, old.gamma_, old.intercept_),
}


def _scaling(old: Any) -> Scaling:
    return Scaling(**{"origin": 0.0} | vars(old))  # 0.1.0 took every logarithm about 0


def _member(old: Any) -> Member:
    fitted, estimator, params = old.fitted, old.fitted.estimator, {}
    kind, path = type(estimator), f"{type(estimator).__module__}.{type(estimator).__name__}"
    if ours := next((each.__name__ for each in kind.__mro__ if each.__module__.startswith("skysieve.")), None):
        form = OWN_FORMS[ours](estimator)
        params = {key: value for key, value in vars(estimator).items() if "_" not in (key[0], key[-1])}
    if ours and not path.startswith("skysieve."):  # a user's subclass of one of ours
        estimator.form_, form = form, _UsersOwn(estimator)
    elif fitted.sweep == "neighbours":
        form = _Nearest(estimator, old.point, fitted.y)
    elif not ours:
        form = form_of(estimator, fitted.sweep, old.point)
    return PlainMember(kind.__name__, path, params, fitted.n_features, _scaling(fitted.scaler), form).migrated()


def _curves(calibrator: Any) -> list[Curve]:
    return [Curve(*each) for each in getattr(calibrator, "curves", ())]  # a regression has none


def migrate(file: Path) -> Champion:
    with file.open("rb") as stream:
        old = _Reader(stream).load()
    features = [
        Expression(text, DIFFERENCE if parts[1:] else "c0", parts) for text, parts in old.recipe.features.items()
    ]
    placeholders = {name: Placeholders(each.ranges) for name, each in old.recipe.placeholders.items()}
    region, cuts = old.coverage, old.cuts
    counted = cuts and _CountedCuts(cuts.threshold, cuts.members, cuts.others, np.zeros(0))
    return Champion(
        task=task_for("classification" if old.class_names else "regression", old.class_names),
        recipe=Recipe(features, placeholders, units={}, where=None, target=""),
        coverage=Coverage(_scaling(region.scaler), region.box, region.low, region.high, region.near),
        members=list(map(_member, old.members)),
        blend=old.blend and Blend(old.blend.weights, list(map(_curves, old.blend.calibrators))),
        calibration=_curves(old.calibrator),
        rule=Threshold(counted, old.goal) if counted else Rule(),
        simulated=old.simulated,
    )

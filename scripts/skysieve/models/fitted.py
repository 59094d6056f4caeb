"""A model fitted with its preprocessing, as a scikit-learn pipeline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from skysieve.config.models import Params, lookup
from skysieve.core.arrays import Array, in_blocks
from skysieve.models.base import takes_gaps
from skysieve.models.build import build, settings
from skysieve.models.outputs import gives_densities, plain
from skysieve.models.preparation import category_targets, take
from skysieve.models.preprocessing import FeatureScaler
from skysieve.models.scaling import handy_units
from skysieve.models.sweeps import SWEEPS
from skysieve.models.thinning import thin

Prepared = tuple[FeatureScaler, Array]  # fitted, with what it makes of its own rows


@dataclass
class Fitted:
    pipeline: Pipeline
    sweep: str | None
    y: Array  # the neighbours' labels; empty for other models
    target_unit: float  # what a regression's target was divided by

    @property
    def scaler(self) -> FeatureScaler:
        return self.pipeline["scale"]

    @property
    def estimator(self) -> Any:
        return self.pipeline["model"]

    def outputs(self, X: Array, points: list[Params]) -> Array:
        """For each grid point, along the first axis: what `plain` gives."""
        return np.moveaxis(in_blocks(partial(self._block, points), X, 32_768), 1, 0)

    def _block(self, points: list[Params], X: Array) -> Array:
        X = self.scaler.transform(X)
        raw = SWEEPS[self.sweep](self.estimator, X, points, self.y) if self.sweep else [plain(self.estimator, X)]
        outputs = np.stack(raw, axis=1).astype(float, copy=False)
        if not np.isfinite(outputs).all():
            raise ValueError("The model's scores are not finite.")
        return outputs * self.target_unit


def _fit_for_any_k(estimator: Any, X: Array, y: Array, **extra: Any) -> None:
    """scikit-learn chooses its search method by k, and each method orders equal distances in its own way."""
    k = estimator.n_neighbors
    estimator.set_params(n_neighbors=min(k, 1) if isinstance(k, int) else k)
    estimator.fit(X, y, **extra).set_params(n_neighbors=k)


def prepare(
    X: Array,
    y: Array,
    classifying: bool,
    columns: Sequence[int] | None,
    categories: Sequence[int],
    scale: str,
    native: bool,
) -> Prepared:
    scaler = FeatureScaler(scale, columns, categories, native)
    return scaler, scaler.fit_transform(X, category_targets(y, classifying) if categories else None)


def fit(
    name: str,
    point: Params,
    rows: tuple[Array, Array, Array],
    classifying: bool,
    columns: Sequence[int] | None = None,
    categories: Sequence[int] = (),
    share_of_rows: float = 1.0,
    prepared: Callable[[str, bool], Prepared] | None = None,
) -> Fitted:
    """
    `rows` are X, y and the weights. The steps are fitted one by one, because thinning drops rows between them.
    `prepared` stands for `prepare` on these rows and columns, where many fits share its result.
    """
    (X, y, weight), options, model = rows, settings(name, classifying, point), lookup(name)
    estimator = build(name, classifying, point)
    prepared = prepared or partial(prepare, X, y, classifying, columns, categories)
    scaler, inputs = prepared(options["scale"], takes_gaps(estimator))
    if scaler.form_.has_flags and model.with_flags:
        estimator = build(name, classifying, model.with_flags | point)
    thinned = options["thin"] and classifying
    if thinned:
        if getattr(estimator, "class_weight", None) == "balanced":
            # The balance is that of the whole sample, not of the rows that thinning leaves.
            sizes = np.bincount(y, weight)
            estimator.set_params(class_weight=dict(enumerate(sizes.sum() / len(sizes) / sizes)))
        kept, undoing = thin(take(X, scaler.form_.numbers), y)
        inputs, y, weight = inputs[kept], y[kept], weight[kept] * undoing
    extra: dict[str, Any] = {"sample_weight": weight} if thinned or (weight != 1).any() else {}
    extra |= {"share_of_rows": share_of_rows} if has_fit_parameter(estimator, "share_of_rows") else {}
    target_unit = 1.0 if classifying or gives_densities(estimator) else float(handy_units(y[:, None])[0])
    y = y if classifying else y / target_unit
    fit_rows = partial(_fit_for_any_k, estimator) if model.sweep == "neighbours" else estimator.fit
    fit_rows(inputs, y, **extra)
    pipeline = Pipeline([("scale", scaler), ("model", estimator)])
    return Fitted(pipeline, model.sweep, y if model.sweep == "neighbours" else y[:0], target_unit)

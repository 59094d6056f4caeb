"""Ways in which one fitted estimator gives the scores of several grid points."""

from collections.abc import Callable
from typing import Any

import numpy as np

from skysieve.config.models import Params
from skysieve.core.arrays import Array
from skysieve.models.outputs import WORTH_KERNELS, is_classifier, plain


def _tie_matters(distance: Array, labels: Array, k: int) -> Array:
    """Rows whose k-th neighbour is as far as the next, so that a query for k alone might pick other labels."""
    level = distance == distance[:, [k - 1]]
    mixed = (level & (labels != labels[:, [k - 1]])).any(axis=1)
    return level[:, k] & (mixed | level[:, -1])


def neighbours(estimator: Any, X: Array, points: list[Params], y: Array) -> list[Array]:
    distance, index = estimator.kneighbors(X)
    results = []
    for point in points:
        k = point.get("n_neighbors", estimator.n_neighbors)
        near, labels = distance[:, :k], y[index[:, :k]]
        if points[1:] and k < estimator.n_neighbors and (tied := _tie_matters(distance, y[index], k)).any():
            labels[tied] = y[estimator.kneighbors(X[tied], k, return_distance=False)]
        weight = np.ones_like(near)
        if estimator.weights == "distance":
            # As in scikit-learn, exact matches take the whole vote.
            weight = np.where(near[:, :1] == 0, near == 0, 1 / np.where(near == 0, 1, near))
        if is_classifier(estimator):
            votes = np.column_stack([(weight * (labels == each)).sum(axis=1) for each in estimator.classes_])
            results.append(votes / votes.sum(axis=1, keepdims=True))
        else:
            results.append((weight * labels).sum(axis=1) / weight.sum(axis=1))
    return results


def stages(estimator: Any, X: Array, points: list[Params], y: Array) -> list[Array]:
    wanted = [point.get("n_estimators", estimator.n_estimators) for point in points]
    staged = estimator.staged_predict_proba if is_classifier(estimator) else estimator.staged_predict
    found = {}
    for stage, scores in zip(range(1, max(wanted) + 1), staged(X), strict=False):
        if stage in wanted:
            found[stage] = scores
    return [found.get(stage, scores) for stage in wanted]  # boosting may have stopped early


def rounds(estimator: Any, X: Array, points: list[Params], y: Array) -> list[Array]:
    def scores(count: int | None) -> Array:
        if len(X) >= WORTH_KERNELS:
            from skysieve.models.leaf_masks import leaf_masks

            if masks := leaf_masks(estimator.booster_, count):
                return masks(X)
        return plain(estimator, X, num_iteration=count)

    return [scores(point.get("n_estimators")) for point in points]


SWEEPS: dict[str, Callable[[Any, Array, list[Params], Array], list[Array]]] = {
    "neighbours": neighbours,
    "stages": stages,
    "rounds": rounds,
}

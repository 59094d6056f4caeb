"""A member's quickest form for many rows. The scores are the estimator's own, to rounding."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import discriminant_analysis, ensemble, linear_model, tree

from skysieve.arrays import softmax
from skysieve.models.chain import Chain
from skysieve.models.fitted import Member

LINEAR = (discriminant_analysis.LinearDiscriminantAnalysis, linear_model.LogisticRegression)
TREES = (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor)
FORESTS = (
    *(ensemble.ExtraTreesClassifier, ensemble.ExtraTreesRegressor),
    *(ensemble.RandomForestClassifier, ensemble.RandomForestRegressor),
)


def _direct(member: Member) -> Any:
    """numba is slow to import, so only a model that needs it does."""
    estimator = member.fitted.estimator
    if member.fitted.sweep == "rounds":
        from skysieve.models.leaf_masks import leaf_masks

        return leaf_masks(estimator, member.point.get("n_estimators"))
    if type(estimator) in TREES + FORESTS:  # a user's subclass may predict in another way
        from skysieve.models.packed_forest import PackedForest

        packed = PackedForest([each.tree_ for each in getattr(estimator, "estimators_", [estimator])])
        return packed if member.fitted.n_classes else Chain(packed, np.ravel)
    if type(estimator) in LINEAR:
        rows = np.column_stack([estimator.coef_, estimator.intercept_])
        rows = np.vstack([0 * rows, rows]) if len(rows) == 1 else rows  # of two classes, only the odds are kept
        margins = np.transpose, partial(np.matmul, rows[:, :-1]), partial(np.add, rows[:, -1:]), np.transpose
        return Chain(*margins, softmax)
    own = type(estimator).__module__.startswith("skysieve.")
    return estimator.chain() if own and hasattr(estimator, "chain") else None


def streamline(member: Member) -> Member:
    """The member itself, if its estimator has no quicker form."""
    direct = _direct(member)
    return Member(replace(member.fitted, estimator=direct, sweep="direct"), member.point) if direct else member

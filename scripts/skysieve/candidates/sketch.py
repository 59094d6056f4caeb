"""The top of a fitted decision tree, as plain data for the plot stage."""

import math
from typing import Any

from skysieve.models.fitted import Fitted

DEPTH = 3


def sketch(fitted: Fitted, columns: list[str], node: int = 0, depth: int = 0) -> dict[str, Any]:
    """`columns` names the tree's inputs."""
    tree, preparation = fitted.estimator.tree_, fitted.scaler.form_
    value = tree.value[node].ravel() * fitted.target_unit
    result = {"rows": round(tree.weighted_n_node_samples[node]), "value": value.tolist()}
    if tree.children_left[node] < 0 or depth == DEPTH:
        return result | {"continues": bool(tree.children_left[node] >= 0)}
    feature, unit = int(tree.feature[node]), preparation.scaling.unit
    cut = tree.threshold[node] * (unit[feature] if unit is not None and feature < len(unit) else 1)
    condition = f"≤ {cut:.4g}" if math.isfinite(cut) else "is measured"
    condition += " or a gap" * bool(feature in preparation.left_open and tree.missing_go_to_left[node])
    sides = (tree.children_left[node], tree.children_right[node])
    children = [sketch(fitted, columns, side, depth + 1) for side in sides]
    return result | {"feature": columns[feature], "condition": condition, "children": children}

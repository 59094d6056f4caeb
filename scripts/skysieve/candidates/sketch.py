"""The top of a fitted decision tree, as plain data for the plot stage."""

from typing import Any

from skysieve.models.fitted import Fitted

DEPTH = 3


def sketch(fitted: Fitted, node: int = 0, depth: int = 0) -> dict[str, Any]:
    tree, unit = fitted.estimator.tree_, fitted.scaler.form_.unit
    value = tree.value[node].ravel() * fitted.target_unit
    result = {"rows": round(tree.weighted_n_node_samples[node]), "value": value.tolist()}
    if tree.children_left[node] < 0 or depth == DEPTH:
        return result | {"continues": bool(tree.children_left[node] >= 0)}
    sides = (tree.children_left[node], tree.children_right[node])
    children = [sketch(fitted, side, depth + 1) for side in sides]
    return result | {
        "feature": int(tree.feature[node]),
        "cut": float(tree.threshold[node] * (1 if unit is None else unit[tree.feature[node]])),
        "children": children,
    }

"""The top of a fitted decision tree, as plain data for the plot stage."""

from typing import Any

DEPTH = 3


def sketch(estimator: Any, node: int = 0, depth: int = 0) -> dict[str, Any]:
    tree = estimator.tree_
    result = {"rows": round(tree.weighted_n_node_samples[node]), "value": tree.value[node].ravel().tolist()}
    if tree.children_left[node] < 0 or depth == DEPTH:
        return result | {"continues": bool(tree.children_left[node] >= 0)}
    sides = (tree.children_left[node], tree.children_right[node])
    children = [sketch(estimator, side, depth + 1) for side in sides]
    return result | {
        "feature": int(tree.feature[node]),
        "cut": float(tree.threshold[node]),
        "children": children,
    }

"""
Open trees that were saved with scikit-learn 1.9 or earlier. 1.10 added categories to their nodes, and cannot read
them. It has no public way to build a tree, so all that skysieve knows of their insides is here.
"""

import json
import pickle
from io import BytesIO
from types import ModuleType
from typing import Any
from zipfile import ZipFile

import numpy as np

TREE = "sklearn.tree._tree.Tree"
OLD_ARGUMENTS = 3
NO_CATEGORIES = dict.fromkeys(
    ["categorical_features", "is_categorical_", "_categorical_encoder", "_preprocessor", "_categorical_counts"]
)


class _State(dict[str, Any]):
    """An old tree is read as the bare dict of its arrays, until `mend` comes to it."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.update(state)


def _tree_or_state(*arguments: Any) -> Any:
    from sklearn.tree._tree import Tree

    return _State() if len(arguments) == OLD_ARGUMENTS else Tree(*arguments)


class Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return _tree_or_state if f"{module}.{name}" == TREE else super().find_class(module, name)

    def load(self) -> Any:
        return mend(super().load())


def _rebuilt(state: dict[str, Any], features: int) -> Any:
    from sklearn.tree._tree import NODE_DTYPE, Tree

    old, (_, outputs, classes) = state["nodes"], state["values"].shape
    nodes = np.zeros(len(old), NODE_DTYPE)
    for name in old.dtype.names:
        nodes[name] = old[name]
    nodes["split_kind"] = np.where(old["left_child"] < 0, -1, 0)  # a leaf, or a cut on a number
    tree = Tree(features, np.full(outputs, classes, np.intp), outputs, np.full(features, -1, np.intp))
    tree.__setstate__(state | {"nodes": nodes})
    return tree


def mend(loaded: Any) -> Any:
    """Rebuilds each old tree within it, however deep."""
    waiting, seen = [loaded], set[int]()
    while waiting:
        if id(each := waiting.pop()) in seen or isinstance(each, type):
            continue
        seen.add(id(each))
        if isinstance(each, np.ndarray):
            waiting += list(each.flat) if each.dtype == object else []
        elif isinstance(each, list | tuple | dict):
            waiting += each.values() if isinstance(each, dict) else each
        elif (fields := getattr(each, "__dict__", None)) and not isinstance(each, ModuleType):
            if isinstance(fields.get("tree_"), dict) and "nodes" in fields["tree_"]:
                each.tree_ = _rebuilt(each.tree_, each.n_features_in_)
            if any(kind.__name__ in ("BaseDecisionTree", "BaseForest") for kind in type(each).__mro__):
                fields |= NO_CATEGORIES | fields
            waiting.append(fields)
    return loaded


def from_skops(content: bytes, trusted: list[str]) -> Any:
    from skops import io

    if TREE not in trusted:
        return io.loads(content, trusted)
    old = []

    def as_state(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("__loader__") == "TreeNode" and len(node["__reduce__"]["args"]["content"]) == OLD_ARGUMENTS:
            old.append(node)
            return node["content"]
        return node

    archive = ZipFile(BytesIO(content))
    schema = json.loads(archive.read("schema.json"), object_hook=as_state)
    if not old:
        return io.loads(content, trusted)
    with ZipFile(rewritten := BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, json.dumps(schema) if name == "schema.json" else archive.read(name))
    return mend(io.loads(rewritten.getvalue(), trusted))

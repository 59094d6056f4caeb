"""Find a feature that gives the target away by itself, as one that was derived from it does."""

import numpy as np

from skysieve.arrays import Array, evenly
from skysieve.errors import listing

ROWS = 3000  # of each class
FEWEST_MEMBERS = 10
# Sorted by the feature, neighbouring rows differ in the target by less than this share of what chance gives.
CLASS_LIMIT, VALUE_LIMIT = 0.02, 0.001


def _roughness(ordered: Array) -> float:
    """The one step between two classes that lie apart is not counted."""
    steps = np.diff(ordered) ** 2
    return (steps.sum() - steps.max()) / (2 * ordered.var() * len(ordered) or 1)


def giveaways(X: Array, y: Array, features: list[str], class_names: list[str]) -> dict[str, str]:
    """What each such feature gives away."""
    strata = y if class_names else np.zeros(len(y), int)
    members = [np.flatnonzero(strata == each) for each in np.unique(strata)]
    # Shuffled, or a file that is sorted by class would make equal values look ordered.
    rows = np.random.default_rng(0).permutation(np.concatenate([each[evenly(len(each), ROWS)] for each in members]))
    y, found = y[rows], dict[str, str]()
    for name, column in zip(features, X.T, strict=True):
        ordered = y[np.argsort(column[rows], kind="stable")]
        if not class_names:
            ranks = np.unique(ordered, return_inverse=True)[1].astype(float)
            found |= {name: "the target"} if ranks.any() and _roughness(ranks) < VALUE_LIMIT else {}
            continue
        testable = [k for k in range(len(class_names)) if FEWEST_MEMBERS <= (y == k).sum() <= len(y) - FEWEST_MEMBERS]
        if told := [class_names[k] for k in testable if _roughness(1.0 * (ordered == k)) < CLASS_LIMIT]:
            found[name] = "the label" if len(told) == len(class_names) else f"the class {listing(told)}"
    return found

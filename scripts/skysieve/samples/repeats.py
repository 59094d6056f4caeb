"""A list of labels from the literature names many objects twice, and not always alike."""

import numpy as np

from skysieve.core.arrays import Array
from skysieve.samples.copies import with_groups
from skysieve.samples.ledger import Ledger


def settle_repeats(
    objects: Array, groups: Array | None, labels: Array | None, given_test: Array, ledger: Ledger
) -> tuple[Array | None, dict[str, int]]:
    """`objects` gives each row's first. Returns the groups, in which an object's rows stay together, and counts."""
    repeated = int((np.bincount(objects[ledger.kept]) > 1).sum())
    if not repeated:
        return groups, {"objects": 0, "conflicting": 0}
    ledger.drop(given_test & np.isin(objects, objects[~given_test & ledger.kept]), "test row of a training object")
    conflicting = np.zeros(len(objects), bool)
    if labels is not None:
        codes = np.unique(labels[ledger.kept].astype(str), return_inverse=True)[1]
        conflicting = np.bincount(np.unique([objects[ledger.kept], codes], axis=1)[0], minlength=len(objects)) > 1
        ledger.drop(conflicting[objects], "conflicting labels")
    counts = {"objects": repeated, "conflicting": int(conflicting.sum())}
    return objects if groups is None else with_groups(objects, groups), counts

"""The ensemble: a weighted mean of calibrated predictions, with weights from out-of-fold rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from skysieve.core.arrays import Array, evenly, interleaved
from skysieve.core.declared import declared
from skysieve.tasks.task import Prediction, Task

MOST_ROWS = 200_000


@declared("blend")
@dataclass
class Blend:
    weights: Array  # of each member; with several classes, members x classes
    curves: list[list[Any]]  # each member's calibration

    @property
    def shares(self) -> list[float]:
        """One number for each member."""
        return self.weights.reshape(len(self.weights), -1).mean(axis=1).tolist()

    def __call__(self, task: Task, members: Sequence[Prediction]) -> Prediction:
        parts = zip(members, self.curves, strict=True)
        return task.pooled(self.weights, [task.calibrated(task.for_blend(each), curves) for each, curves in parts])


def fit_blend(task: Task, y: Array, offered: Sequence[Prediction], weight: Array) -> tuple[Blend, list[int]]:
    """The blend, and which of the offered members it takes."""
    curves, rows = [task.calibration(y, each, weight) for each in offered], evenly(len(y), MOST_ROWS)
    calibrated = [task.calibrated(each[rows], own) for each, own in zip(offered, curves, strict=True)]
    weights = task.blend_weights(y[rows], calibrated, weight[rows])
    used = np.flatnonzero(weights.reshape(len(offered), -1).any(axis=1)).tolist()
    return Blend(weights[used], [curves[index] for index in used]), used


def cross_blend(task: Task, y: Array, offered: Sequence[Prediction], weight: Array, fold: Array) -> Prediction:
    """Out-of-fold predictions of the blend: no row is scored with weights or curves that saw its label."""
    parts, places = [], [fold == k for k in np.unique(fold)]
    for held in places:
        blend, used = fit_blend(task, y[~held], [each[~held] for each in offered], weight[~held])
        parts.append(blend(task, [offered[index][held] for index in used]).values)
    return task.prediction(interleaved(parts, places))

"""
A stand-in for the rows that lack an input which the training rows (nearly) always had. The champion has never seen
such a row. The understudy is fitted on copies of the training rows with inputs withheld at random.
"""

from dataclasses import dataclass

import numpy as np

from skysieve.champion.member import Member
from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.models.scatter import Scatter
from skysieve.tasks.blend import Blend
from skysieve.tasks.task import Prediction, Task


def with_flags(X: Array, withheld: Array, unfamiliar: Array) -> Array:
    """Where gaps are common they tell something, so one that was merely not observed is flagged as such."""
    return np.hstack([X, withheld[:, ~unfamiliar]])


@declared("understudy")
@dataclass
class Understudy:
    unfamiliar: Array  # of each of the recipe's parts
    members: list[Member]
    blend: Blend
    scatter: Scatter | None = None

    def __call__(self, task: Task, X: Array, withheld: Array) -> Prediction:
        """Calibrated. `withheld` is rows x parts."""
        X = with_flags(X, withheld, self.unfamiliar)
        return task.scattered(self.blend(task, [member.predict(task, X) for member in self.members]), self.scatter, X)

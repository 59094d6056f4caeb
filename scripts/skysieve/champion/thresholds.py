"""What other thresholds would select, for the report. None of this sets the champion's own."""

from typing import Any

import numpy as np

from skysieve.core.arrays import Array
from skysieve.samples.dataset import Samples
from skysieve.tasks.class_rates import both_rates
from skysieve.tasks.task import Outcome

STEPS = np.concatenate([[0.001, 0.003, 0.01], np.arange(1, 40) / 40, [0.99, 0.997, 0.999]])


def threshold_table(tested: Outcome, train: Samples, out_of_fold: Array, own: float) -> list[dict[str, Any]]:
    """A row for each threshold, `own` among them. The scores are calibrated."""
    member, rows = tested.y == 1, []
    for threshold in np.union1d(STEPS, [own]):
        selected = tested.prediction.values >= threshold
        rates = both_rates(tested.evidence, [(member, selected)])
        others, members = np.bincount(train.y, train.weight * (out_of_fold >= threshold), 2)
        row = {name: {part: each[0] for part, each in rate.items()} for name, rate in rates.items()}
        rows.append(
            row
            | {
                "threshold": threshold,
                "is_own": threshold == own,
                "members": round(tested.evidence.total(member & selected)),
                "cv_completeness": members / train.weight[train.y == 1].sum(),
                "cv_contamination": others / (others + members) if others + members else None,
            }
        )
    return rows

"""Which candidate is best. Only out-of-fold scores are looked at."""

from collections.abc import Iterable
from typing import Any

from skysieve.stats.names import merit

Row = dict[str, Any]


def standing(row: Row, metric: str) -> tuple[Any, ...]:
    """Sorts best first. A tie, or a study with no cross-validation, goes to the middle of the grid."""
    score = row["metrics"].get(f"cv_{metric}")
    tie = row["model"], row["off_centre"], row["place"]
    return row["status"] != "ok", 0 if score is None else -merit(metric) * score, *tie


def best(rows: Iterable[Row], metric: str) -> Row:
    return min(rows, key=lambda row: standing(row, metric))


def plane_features(n_features: Iterable[int]) -> int:
    """The feature count whose boundary is drawn: two if the grid has it, or the nearest above."""
    return min(n_features, key=lambda n: (n < 2, n))

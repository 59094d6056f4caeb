"""Read back what the fit jobs saved."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.files import read_json
from skysieve.fitting.choice import Row


def load_rows(folders: Sequence[str | Path]) -> list[Row]:
    rows = [row | {"folder": str(each)} for each in folders for row in read_json(Path(each) / "candidates.json")]
    return sorted(rows, key=lambda row: (row["model"], row["place"]))


def by_model(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """The candidates that were fitted, of each model that has any."""
    found = defaultdict(list)
    for row in rows:
        if row["status"] == "ok":
            found[row["model"]].append(row)
    return dict(found)


def arrays(row: Row) -> Any:
    return np.load(Path(row["folder"]) / f"{row['place']}.npz")

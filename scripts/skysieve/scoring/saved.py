"""The champion on disk, in MLflow's model format. MLflow loads it through `_load_pyfunc`."""

import json
import pickle
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from skysieve.errors import SieveError
from skysieve.files import read_json
from skysieve.layout import FORMAT_VERSION
from skysieve.scoring.champion import Champion

WORTH_STREAMLINING = 100_000  # rows


def load_champion(data: Path) -> Champion:
    """`data` is the folder of that name in a saved model."""
    if (version := read_json(data / "format.json")["format_version"]) > FORMAT_VERSION:
        raise SieveError(f"{data.parent} has format {version}, from a later skysieve than this one. Upgrade.")
    return pickle.loads((data / "champion.pkl").read_bytes())


def _optional(champion: Champion) -> list[str]:
    """The columns that only the study's `where` needs."""
    names = champion.row_filter.columns if champion.row_filter else []
    return [name for name in names if name not in champion.recipe.placeholders]


def _as_frame(scores: pa.Table) -> Any:
    """Gaps are None or NA, which a model server sends as null. It would send NaN as NaN, which is not JSON."""
    import pandas as pd

    frame = scores.to_pandas()
    for name, column in zip(scores.column_names, scores.columns, strict=True):
        if column.null_count and pa.types.is_floating(column.type):
            frame[name] = frame[name].astype("Float64")
        elif column.null_count and pa.types.is_string(column.type):
            frame[name] = pd.Series(column.to_numpy(), dtype=object)
    return frame


class _Pyfunc:
    def __init__(self, champion: Champion) -> None:
        self.champion = champion

    @cached_property
    def _streamlined(self) -> Champion:
        return self.champion.streamline()

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> Any:
        import pandas as pd

        frame, champion = pd.DataFrame(model_input), self.champion
        names = [*champion.recipe.placeholders, *(name for name in _optional(champion) if name in frame)]
        columns = {name: pa.array(frame[name], from_pandas=True) for name in names}
        fraction = (params or {}).get("positive_fraction") or None
        if fraction is not None and not 0 < fraction < 1:
            raise SieveError(f"positive_fraction must lie between 0 and 1, not {fraction}.")
        champion = self._streamlined if len(frame) >= WORTH_STREAMLINING else champion
        return _as_frame(champion.score(columns, fraction)).set_axis(frame.index)


def _load_pyfunc(data: str) -> _Pyfunc:
    return _Pyfunc(load_champion(Path(data)))


def signature(champion: Champion, integer_columns: list[str]) -> dict[str, str | None]:
    # MLflow will not widen int64 to double, so a column of whole numbers takes any type.
    names = list(champion.recipe.placeholders)
    inputs: list[Any] = [{"name": name, "type": "any" if name in integer_columns else "double"} for name in names]
    inputs += [{"name": name, "type": "any", "required": False} for name in _optional(champion)]
    kinds = {pa.float64(): "double", pa.bool_(): "boolean", pa.string(): "string"}
    fields = champion.score(dict.fromkeys(names, pa.array([], pa.float64()))).schema
    outputs = [{"name": field.name, "type": kinds[field.type]} for field in fields]
    params = [{"name": "positive_fraction", "type": "double", "default": 0.0, "shape": None}]
    return {
        "inputs": json.dumps(inputs),
        "outputs": json.dumps(outputs),
        "params": json.dumps(params) if champion.cuts else None,
    }

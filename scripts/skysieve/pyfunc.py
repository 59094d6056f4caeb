"""What MLflow loads a saved model through. Saved models name this module, so it keeps its name."""

from pathlib import Path
from typing import Any

from skysieve.api import Model
from skysieve.champion.stored import read_champion


class _Pyfunc:
    def __init__(self, model: Model) -> None:
        self.model = model

    def get_raw_model(self) -> Model:
        return self.model

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> Any:
        """Gaps are None or NA, which a model server sends as null. It would send NaN as NaN, which is not JSON."""
        import pandas as pd

        params = params or {}
        fraction, absent = params.get("positive_fraction") or None, list(params.get("absent", ()))
        frame = self.model.predict(pd.DataFrame(model_input), fraction, absent=absent)
        for name in frame.columns[frame.isna().any()]:
            column = frame[name]
            is_number = pd.api.types.is_float_dtype(column)
            frame[name] = column.astype("Float64") if is_number else column.astype(object).where(column.notna(), None)
        return frame


def _load_pyfunc(data: str) -> _Pyfunc:
    return _Pyfunc(Model(read_champion(Path(data))))

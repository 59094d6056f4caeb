"""skysieve from Python: load a champion, and put tables through it."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.catalogues.formats import open_catalogue
from skysieve.catalogues.memory import as_source
from skysieve.champion.champion import Champion
from skysieve.champion.stored import data_of, read_champion
from skysieve.champion.survey import Scoring, having
from skysieve.config.keys import ApplyKeys
from skysieve.config.mistakes import checked
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError, redact
from skysieve.core.quiet import quieten_mlflow
from skysieve.features.recipe import SurveyCells

__all__ = ["Model", "SieveError", "load"]


class Model:
    """
    A study's champion. A `table` is a DataFrame, an astropy or Arrow table, a structured array, a dict of columns
    or the path of a catalogue. It needs the raw `columns`, in any letter case.
    """

    def __init__(self, champion: Champion) -> None:
        self._champion = champion

    def __repr__(self) -> str:
        members = " + ".join(member.name for member in self._champion.members)
        return f"<skysieve.Model: {members}{', trained on simulated data' * self._champion.simulated}>"

    @property
    def columns(self) -> list[str]:
        return list(self._champion.recipe.inputs)

    @property
    def classes(self) -> list[str]:
        """Of two, the second is the positive one. A regression has none."""
        return list(self._champion.task.class_names)

    @property
    def estimators(self) -> dict[str, Any]:
        """Each member as a fitted scikit-learn pipeline, which takes `features(table)`. These are not calibrated."""
        return {member.name: member.pipeline(self.classes) for member in self._champion.members}

    def _scoring(self, table: Any, **keys: Any) -> Scoring:
        if isinstance(table, str | os.PathLike):
            source = open_catalogue(Path(table).expanduser(), needs=having(self.columns))
        else:
            source = as_source(table)
        return Scoring(self._champion, source, checked(ApplyKeys, keys))

    def predict(
        self,
        table: Any,
        positive_fraction: float | None = None,
        keep: Sequence[str] = (),
        units: Mapping[str, str] | None = None,
    ) -> Any:
        """A DataFrame with the rows and columns that `apply_to` writes. The options are its keys."""
        scoring = self._scoring(table, positive_fraction=positive_fraction, keep=keep, units=units or {})
        return _as_frame(scoring.into(pa.concat_tables), table)

    def _features(self, table: Any, **keys: Any) -> Array:
        scoring, parts = self._scoring(table, **keys), []
        for batch in scoring.batches():
            X, reason = self._champion.features(SurveyCells(scoring.inputs(batch), self._champion.recipe))
            parts.append(np.where(reason.is_null().to_numpy(False)[:, None], X, np.nan))
        return np.concatenate(parts)

    def features(self, table: Any) -> Array:
        """Rows x features, in the config's order. A row that cannot be scored is all NaN."""
        return self._features(table)

    def predict_proba(self, table: Any, positive_fraction: float | None = None) -> Array:
        """Calibrated probabilities, as rows x `classes`. A row that cannot be scored is all NaN."""
        if not self._champion.task.classifying:
            raise SieveError("This model fits a value, and has no probabilities. Use `predict`.")
        X = self._features(table, positive_fraction=positive_fraction)
        usable, result = ~np.isnan(X[:, 0]), np.full((len(X), len(self.classes)), np.nan)
        scores: Any = self._champion.rule.decide(self._champion.predict(X[usable]), positive_fraction)[0]
        result[usable] = scores.by_class()
        return result


def _as_frame(scored: pa.Table, table: Any) -> Any:
    import pandas as pd

    frame = scored.to_pandas()
    for name, column in zip(scored.column_names, scored.columns, strict=True):
        if column.null_count and pa.types.is_integer(column.type):  # as floats, long ids would be rounded
            frame[name] = pd.array(column.to_pylist(), "UInt64" if column.type == pa.uint64() else "Int64")
    return frame.set_axis(table.index) if isinstance(table, pd.DataFrame) else frame


def _download(address: str) -> Path:
    quieten_mlflow()
    import mlflow

    if not mlflow.is_tracking_uri_set() and not Path("mlflow.db").exists():  # MLflow would make an empty store
        raise SieveError(f"There is no mlflow.db here to look {address} up in. Set MLFLOW_TRACKING_URI for another.")
    try:
        return Path(mlflow.artifacts.download_artifacts(address))
    except mlflow.MlflowException as error:
        raise SieveError(redact(f"{address} cannot be loaded: {error.message}")) from None


def load(where: str | os.PathLike[str]) -> Model:
    """`where` is a study's results folder, a model folder, or an address such as "models:/xray@champion"."""
    is_address = str(where).startswith(("models:/", "runs:/"))
    folder = _download(str(where)) if is_address else Path(where).expanduser()
    folder = folder / "model" if (folder / "model").is_dir() else folder
    code = folder.resolve() / "code"
    if any(each.name != "skysieve" for each in code.glob("*")) and str(code) not in sys.path:
        sys.path.append(str(code))  # the user's own estimator
    return Model(read_champion(data_of(folder)))

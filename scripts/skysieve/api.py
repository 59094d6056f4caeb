"""skysieve from Python: load a champion, and put tables through it."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.catalogues.folders import files_of
from skysieve.catalogues.memory import as_source
from skysieve.catalogues.opening import open_files
from skysieve.champion.champion import Champion
from skysieve.champion.explanation import explain
from skysieve.champion.stored import data_of, read_champion
from skysieve.champion.survey import Scoring, needs_of
from skysieve.config.keys import ApplyKeys
from skysieve.config.mistakes import checked
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError, redact, suggest
from skysieve.core.quiet import quieten_mlflow

__all__ = ["Model", "SieveError", "load"]


class Model:
    """
    A study's champion. A `table` is a DataFrame, an astropy or Arrow table, a structured array, a dict of columns
    or the path of a catalogue. It needs the raw `columns`, in any letter case.
    """

    def __init__(self, champion: Champion) -> None:
        self._champion = champion
        champion.expect_many_calls()

    def __repr__(self) -> str:
        members = " + ".join(member.name for member in self._champion.members)
        return f"<skysieve.Model: {members}{', trained on simulated data' * self._champion.simulated}>"

    @property
    def columns(self) -> list[str]:
        return list(self._champion.recipe.inputs)

    @property
    def feature_names(self) -> list[str]:
        """The features in the config's order, then their columns' errors, then the flags of non-detections."""
        return list(self._champion.recipe.names)

    @property
    def classes(self) -> list[str]:
        """Of two, the second is the positive one. A regression has none."""
        return list(self._champion.task.class_names)

    @property
    def estimators(self) -> dict[str, Any]:
        """Each member as a fitted scikit-learn pipeline, which takes `features(table)`. These are not calibrated."""
        return {member.name: member.pipeline(self.classes) for member in self._champion.members}

    def _scoring(self, table: Any, units: Mapping[str, str] | None, **options: Any) -> Scoring:
        keys = checked(ApplyKeys, options | {"units": units or {}})
        if isinstance(table, str | os.PathLike):
            source = open_files(files_of(os.fspath(table)), needs=needs_of(keys, self.columns))
        else:
            source = as_source(table)
        return Scoring(self._champion, source, keys)

    def predict(
        self,
        table: Any,
        positive_fraction: float | None = None,
        keep: Sequence[str] = (),
        units: Mapping[str, str] | None = None,
        absent: Sequence[str] = (),
    ) -> Any:
        """A DataFrame as `apply_to` writes it, but at the saved threshold. The options are its keys."""
        scoring = self._scoring(table, units, positive_fraction=positive_fraction, keep=keep, absent=absent)
        return as_frame(scoring.into(pa.concat_tables), table)

    def _by_batch(self, scoring: Scoring, work: Callable[[Array, Array], Array]) -> Array:
        """`work` takes the matrix and the gaps of the rows that can be scored. The others get NaN."""
        parts = []
        for rows in (self._champion.rows(scoring.cells(batch)) for batch in scoring.batches()):
            found = work(*rows.usable())
            parts.append(np.full((len(rows.X), found.shape[1]), np.nan))
            parts[-1][slice(None) if rows.scored is None else rows.scored] = found
        return np.concatenate(parts)

    def features(self, table: Any, units: Mapping[str, str] | None = None, absent: Sequence[str] = ()) -> Array:
        """Rows x `feature_names`, with NaN for a gap. A row that cannot be scored is all NaN."""
        return self._by_batch(self._scoring(table, units, absent=absent), lambda X, lacking: X)

    def explain(
        self, table: Any, label: str | None = None, units: Mapping[str, str] | None = None, absent: Sequence[str] = ()
    ) -> Any:
        """
        A DataFrame of rows by `feature_names`: each one's Shapley share in the fitted value, or in the log-odds of
        `label`. That is by default the positive class, or each row's likeliest of several.
        """
        import pandas as pd

        champion, scoring = self._champion, self._scoring(table, units, absent=absent)
        if champion.typical is None:
            raise SieveError("This model was saved without what `explain` needs. Run its study again.")
        if label is not None and str(label) not in self.classes:
            raise SieveError(f"There is no class '{label}'. {suggest(label, self.classes)}")

        def shares(X: Array, lacking: Array) -> Array:
            withheld = champion.withheld(lacking, scoring.columns.absent)
            labels = np.full(len(X), 1 if label is None else self.classes.index(str(label)))
            if label is None and champion.task.sought[1:]:
                labels = champion.routed(X, withheld).chosen()
            return explain(champion, X, withheld, labels)

        index = table.index if isinstance(table, pd.DataFrame) else None
        return pd.DataFrame(self._by_batch(scoring, shares), index, self.feature_names)

    def density(
        self, table: Any, grid: Any, units: Mapping[str, str] | None = None, absent: Sequence[str] = ()
    ) -> Array:
        """Each row's probability density at the points of `grid`. A row that cannot be scored is all NaN."""
        champion, points = self._champion, np.asarray(grid, float)
        if champion.task.classifying:
            raise SieveError("This model has classes, and no densities. Use `predict_proba`.")
        if champion.no_prediction().lacks_density:
            raise SieveError("This model was saved without densities. Run its study again.")
        if points.ndim != 1 or not np.isfinite(points).all():
            raise SieveError("`grid` must be a list of numbers, such as numpy.linspace(0, 3, 301).")
        scoring = self._scoring(table, units, absent=absent)

        def heights(X: Array, lacking: Array) -> Array:
            prediction: Any = champion.predict(X, lacking, scoring.columns.absent)
            return prediction.densities.pdf(points)

        return self._by_batch(scoring, heights)

    def predict_proba(
        self,
        table: Any,
        positive_fraction: float | None = None,
        units: Mapping[str, str] | None = None,
        absent: Sequence[str] = (),
    ) -> Array:
        """Calibrated probabilities, as rows x `classes`. A row that cannot be scored is all NaN."""
        if not self._champion.task.classifying:
            raise SieveError("This model fits a value, and has no probabilities. Use `predict`.")
        scoring = self._scoring(table, units, positive_fraction=positive_fraction, absent=absent)

        def probabilities(X: Array, lacking: Array) -> Array:
            prediction = self._champion.predict(X, lacking, scoring.columns.absent)
            scores: Any = self._champion.rule.decide(prediction, positive_fraction)[0]
            return scores.by_class()

        return self._by_batch(scoring, probabilities)


def as_frame(scored: pa.Table, table: Any = None) -> Any:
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


def model_folder(where: str | os.PathLike[str]) -> Path:
    """Also lets the user's own estimator be imported from it."""
    is_address = str(where).startswith(("models:/", "runs:/"))
    folder = _download(str(where)) if is_address else Path(where).expanduser()
    folder = folder / "model" if (folder / "model").is_dir() else folder
    code = folder.resolve() / "code"
    if any(each.name != "skysieve" for each in code.glob("*")) and str(code) not in sys.path:
        sys.path.append(str(code))
    return folder


def load(where: str | os.PathLike[str]) -> Model:
    """`where` is a study's results folder, a model folder, or an address such as "models:/xray@champion"."""
    return Model(read_champion(data_of(model_folder(where))))

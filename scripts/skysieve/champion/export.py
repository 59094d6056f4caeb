"""Save the champion as an MLflow model."""

import shutil
import warnings
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from skysieve.champion.champion import Champion
from skysieve.champion.stored import write_champion
from skysieve.core import own_code
from skysieve.core.imports import with_imports
from skysieve.core.layout import FORMAT_VERSION, PACKAGE
from skysieve.core.quiet import quieten_mlflow
from skysieve.features.survey_cells import SurveyCells

LIBRARIES = ("mlflow", "numba", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy", "skops")
# Tasks and estimators are imported by name, so the loader's imports do not lead to them.
CODE = ("pyfunc.py", "tasks/*.py", "models/*.py")


def _signature(champion: Champion, whole_columns: list[str]) -> Any:
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, ColSpec, ParamSchema, ParamSpec, Schema

    # MLflow will not widen int64 to double, so a column of whole numbers takes any type, as a category does.
    names = champion.recipe.inputs
    inputs = [ColSpec(AnyType() if name in whole_columns else "double", name) for name in names]
    inputs += [ColSpec(AnyType(), name, required=False) for name in champion.recipe.optional]
    kinds = {pa.float64(): "double", pa.bool_(): "boolean", pa.string(): "string"}
    no_rows = SurveyCells(dict.fromkeys(names, pa.array([], pa.float64())), champion.recipe)
    scored = champion.score(champion.rows(no_rows), False)
    outputs = [ColSpec(kinds[field.type], field.name) for field in scored.schema]
    params = [ParamSpec("positive_fraction", "double", 0.0)] * champion.task.has_threshold
    params.append(ParamSpec("absent", "string", [], (-1,)))
    return ModelSignature(Schema(inputs), Schema(outputs), ParamSchema(params))


def _gather_code(estimators: list[str], folder: Path) -> list[str]:
    """The model carries its loader and the user's modules, so it opens where neither is installed."""
    ours = with_imports([file for each in CODE for file in PACKAGE.glob(each)], PACKAGE.parent, PACKAGE.name)
    files = {file: file.relative_to(PACKAGE.parent) for file in ours}
    files |= {file: file for estimator in estimators for file in own_code.modules(estimator)}
    for file, name in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / name)
    return sorted(map(str, folder.iterdir()))


def export(champion: Champion, whole_columns: list[str], folder: Path) -> None:
    quieten_mlflow()
    import mlflow.pyfunc

    estimators = [member.estimator for member in champion.every_member]
    libraries = set(LIBRARIES).union(*map(own_code.distributions, estimators))
    with TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*input example")  # it would put a row of the user's data in the model
        write_champion(champion, data := Path(scratch, "champion"))
        mlflow.pyfunc.save_model(
            str(folder),
            loader_module="skysieve.pyfunc",
            data_path=str(data),
            code_paths=_gather_code(estimators, Path(scratch, "code")),
            signature=_signature(champion, whole_columns),
            pip_requirements=[f"{name}=={version(name)}" for name in sorted(libraries)],
            metadata={"format_version": FORMAT_VERSION, "simulated": champion.simulated},
        )

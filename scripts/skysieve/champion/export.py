"""Save the champion as an MLflow model."""

import platform
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa
import yaml

from skysieve.champion.champion import Champion
from skysieve.champion.stored import write_champion
from skysieve.core import own_code
from skysieve.core.files import write_text
from skysieve.core.imports import with_imports
from skysieve.core.layout import FORMAT_VERSION, PACKAGE
from skysieve.core.quiet import quieten_mlflow
from skysieve.features.survey_cells import SurveyCells

LIBRARIES = ("mlflow", "numba", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy", "skops")
DATA = "data/champion"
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


def _copy_code(estimators: list[str], folder: Path) -> None:
    """The model carries its loader and the user's modules, so it opens where neither is installed."""
    ours = with_imports([file for each in CODE for file in PACKAGE.glob(each)], PACKAGE.parent, PACKAGE.name)
    files = {file: file.relative_to(PACKAGE.parent) for file in ours}
    files |= {file: file for estimator in estimators for file in own_code.modules(estimator)}
    for file, name in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / name)


def _write_environments(libraries: set[str], folder: Path) -> None:
    pinned, python = [f"{name}=={version(name)}" for name in sorted(libraries)], platform.python_version()
    conda = {
        "name": "mlflow-env",
        "channels": ["conda-forge"],
        "dependencies": [f"python={python}", "pip", {"pip": pinned}],
    }
    virtual = {
        "python": python,
        "build_dependencies": ["pip", "setuptools", "wheel"],
        "dependencies": ["-r requirements.txt"],
    }
    write_text(folder / "requirements.txt", "\n".join(pinned))
    write_text(folder / "conda.yaml", yaml.safe_dump(conda))
    write_text(folder / "python_env.yaml", yaml.safe_dump(virtual))


def export(champion: Champion, whole_columns: list[str], folder: Path) -> None:
    """As MLflow's own flavours are saved. Its `save_model` would spend a second listing every installed file."""
    quieten_mlflow()
    from mlflow.models import Model
    from mlflow.pyfunc import add_to_model

    estimators = [member.estimator for member in champion.every_member]
    write_champion(champion, folder / DATA)
    _copy_code(estimators, folder / "code")
    _write_environments(set(LIBRARIES).union(*map(own_code.distributions, estimators)), folder)
    model = Model(
        signature=_signature(champion, whole_columns),
        metadata={"format_version": FORMAT_VERSION, "simulated": champion.simulated},
    )
    add_to_model(model, "skysieve.pyfunc", DATA, "code", "conda.yaml", "python_env.yaml")
    model.save(folder / "MLmodel")

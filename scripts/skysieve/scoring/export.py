"""Write the champion as an MLflow model. The format is plain YAML, which spares an import of MLflow."""

import pickle
import platform
import shutil
from importlib.metadata import version
from pathlib import Path

import yaml

from skysieve import own_code
from skysieve.files import write_json
from skysieve.layout import FORMAT_VERSION
from skysieve.scoring.champion import Champion
from skysieve.scoring.saved import signature

PACKAGE = Path(__file__).parents[1]
CODE = ("*.py", "data/*.py", "models/*.py", "readers/*.py", "scoring/*.py", "stats/*.py")


def _requirements(estimators: list[str]) -> list[str]:
    libraries = {"mlflow", "numba", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy"}
    return sorted(libraries.union(*(own_code.distributions(each) for each in estimators)))


def export(champion: Champion, integer_columns: list[str], estimators: list[str], folder: Path) -> None:
    """`estimators` are the members' import paths."""
    write_json(folder / "data/format.json", {"format_version": FORMAT_VERSION})
    (folder / "data/champion.pkl").write_bytes(pickle.dumps(champion))
    # The model carries its code and the user's, so it loads where neither is installed.
    files = {file: file.relative_to(PACKAGE.parent) for pattern in CODE for file in PACKAGE.glob(pattern)}
    files |= {file: file for estimator in estimators for file in own_code.modules(estimator)}
    for file, name in files.items():
        (folder / "code" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / "code" / name)

    libraries = _requirements(estimators)
    pins, python = [f"{name}=={version(name)}" for name in libraries], platform.python_version()
    flavour = {
        "loader_module": "skysieve.scoring.saved",
        "data": "data",
        "code": "code",
        "python_version": python,
    }
    documents = {
        "MLmodel": {
            "flavors": {"python_function": flavour | {"env": {"conda": "conda.yaml", "virtualenv": "python_env.yaml"}}},
            "signature": signature(champion, integer_columns),
            "metadata": {"format_version": FORMAT_VERSION, "simulated": champion.simulated},
            "mlflow_version": version("mlflow"),
        },
        "python_env.yaml": {
            "python": python,
            "build_dependencies": ["pip"],
            "dependencies": ["-r requirements.txt"],
        },
        "conda.yaml": {
            "channels": ["conda-forge"],
            "dependencies": [f"python={python}", "pip", {"pip": pins}],
        },
    }
    for title, document in documents.items():
        (folder / title).write_text(yaml.safe_dump(document), encoding="utf-8")
    (folder / "requirements.txt").write_text("\n".join(pins) + "\n")

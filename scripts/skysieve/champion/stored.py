"""The champion in the `data` folder of a saved model. docs/model.md describes the format."""

from pathlib import Path

import yaml

from skysieve.champion import format2
from skysieve.champion.champion import Champion
from skysieve.core import declared
from skysieve.core.errors import SieveError
from skysieve.core.files import read_json, write_json
from skysieve.core.layout import FORMAT_VERSION
from skysieve.tasks.registry import every_task


def data_of(model: Path) -> Path:
    """The folder that holds the champion, by the model's own MLmodel file."""
    if not (model / "MLmodel").is_file():
        raise SieveError(f"{model} holds no model. Name a study's folder under results/, once it has a champion.")
    flavour = yaml.safe_load((model / "MLmodel").read_bytes())["flavors"].get("python_function", {})
    if not flavour.get("loader_module", "").startswith("skysieve."):
        raise SieveError(f"{model} is an MLflow model, but not one of skysieve's.")
    return model / flavour["data"]


def write_champion(champion: Champion, data: Path) -> None:
    write_json(data / "format.json", {"format_version": FORMAT_VERSION})
    declared.save(champion, data / "champion.json")


def read_champion(data: Path) -> Champion:
    version = read_json(data / "format.json")["format_version"]
    if version > FORMAT_VERSION:
        raise SieveError(f"{data.parent} has format {version}, from a later skysieve than this one. Upgrade.")
    if version == 1:
        from skysieve.champion.format1 import migrate

        return migrate(data / "champion.pkl")
    every_task()  # declares their kinds
    champion = declared.load(data / "champion.json")
    return format2.migrate(champion) if version == 2 else champion

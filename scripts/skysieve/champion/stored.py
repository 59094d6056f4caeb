"""The champion in the `data` folder of a saved model. docs/model.md describes the format."""

from pathlib import Path

from skysieve.champion.champion import Champion
from skysieve.core import declared
from skysieve.core.errors import SieveError
from skysieve.core.files import read_json, write_json
from skysieve.core.layout import FORMAT_VERSION
from skysieve.tasks.registry import every_task


def data_of(model: Path) -> Path:
    """MLflow puts the folder that it is given inside its own `data`. In format 1 there was no such step."""
    if not (found := next(model.glob("data/**/format.json"), None)):
        raise SieveError(f"{model} holds no model. Name a study's folder under results/, once it has a champion.")
    return found.parent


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
    return declared.load(data / "champion.json")

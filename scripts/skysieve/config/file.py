"""Find and read the config file."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from skysieve.core.errors import SieveError
from skysieve.core.layout import WORKFLOW


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """YAML would quietly keep the last of two equal keys, and a study or a grid would be lost."""
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.YAMLError(f"the key '{key.value}' is repeated on line {key.start_mark.line + 1}.")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


@cache
def resource(name: str) -> Any:
    return yaml.load((WORKFLOW / "resources" / name).read_bytes(), yaml.CSafeLoader)


def default_config() -> Path:
    """config.yaml in the working folder, or else the built-in studies."""
    return Path("config.yaml") if Path("config.yaml").exists() else WORKFLOW / "config.yaml"


def read_config(path: Path) -> dict[str, Any]:
    try:
        config = yaml.load(path.read_bytes(), _Loader)
    except yaml.YAMLError as error:
        raise SieveError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(config, dict):
        raise SieveError(f"{path} must be a mapping with the key `studies`.")
    return config

"""
A saved model carries a copy of skysieve, which MLflow puts first on the import path. Loaded before the installed
one, an old copy would then stand in for it. MLflow imports its plugins as it starts, so this one, which does
nothing, has the installed skysieve imported first. It is installed as the module `skysieve_mlflow`.
"""

from importlib import import_module
from importlib.util import find_spec

from mlflow.tracking.context.abstract_context import RunContextProvider

# An editable install whose checkout has gone leaves a bare folder of that name, which would hide the model's copy.
if (found := find_spec("skysieve")) and found.origin:
    import_module("skysieve")


class Installed(RunContextProvider):
    def in_context(self) -> bool:
        return False

    def tags(self) -> dict[str, str]:
        return {}

"""Find the best classifier for an astronomical catalogue."""

import importlib
from typing import Any

__version__ = "0.3.0"
__all__ = ["Model", "SieveError", "load", "run"]


def __getattr__(name: str) -> Any:
    """By name and on first use: every job imports this file, and must neither wait for these nor depend on them."""
    if name not in __all__:
        raise AttributeError(f"module 'skysieve' has no attribute '{name}'")
    return getattr(importlib.import_module("skysieve.notebook.running" if name == "run" else "skysieve.api"), name)

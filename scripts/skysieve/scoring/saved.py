"""The MLmodel file of a format 1 model names this module as its loader. See champion/format1.py."""

from skysieve.pyfunc import _load_pyfunc

__all__ = ["_load_pyfunc"]

"""Find the best classifier for an astronomical catalogue."""

__version__ = "0.2.0"

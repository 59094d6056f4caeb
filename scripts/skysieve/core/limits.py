"""The stated limits. Input past one is refused before any fit."""

MAX_CANDIDATES = 5000  # in one study
MAX_CLASSES = 100
MIN_ROWS = 20

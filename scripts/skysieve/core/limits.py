"""The stated limits. Input past one is refused before any fit."""

MAX_CANDIDATES = 5000  # in one study
MAX_CLASSES = 100
MAX_FEATURES = 1000
MAX_LEVELS = 1000  # of a category; rarer values are gaps
MIN_ROWS = 20

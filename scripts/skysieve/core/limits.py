"""The stated limits. Input past one is refused before any fit."""

MAX_CANDIDATES = 5000  # in one study
MAX_CLASSES = 100
MAX_FEATURES = 1000
MAX_LEVELS = 1000  # of a category; rarer values are gaps
MAX_LISTED = 1_000_000  # rows of a candidates file
MAX_FOLLOW_UP = 100_000
MIN_ROWS = 20
MAX_BINS = 50
MAX_RADIUS = 3600  # arcseconds
MAX_LOGGED_FILES = 100  # as parameters of a run; its artifact lists them all

"""A scored survey as a whole: how it differs from the labelled rows, its rates, and its lists of objects."""

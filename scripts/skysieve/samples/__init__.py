"""The labelled rows with their targets, weights, groups and folds."""

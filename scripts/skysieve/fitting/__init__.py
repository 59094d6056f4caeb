"""The fit stage: one model over its grid, feature counts and folds."""

"""The fetch and split stages: from a source to clean training and test rows."""

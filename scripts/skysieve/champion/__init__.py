"""The chosen model as a predictor, and its stored form."""

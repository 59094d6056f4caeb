"""A model at one grid point: fitting it, measuring it and ranking it."""

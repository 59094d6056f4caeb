"""The config as typed models, each stage's slice of it, and the table of models."""

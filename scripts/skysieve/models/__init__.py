"""Estimators. They know nothing of Snakemake, MLflow or files."""

"""The metrics by name. Nothing heavy is imported here: the Snakefile reads it."""

CLASSIFICATION = ("completeness", "contamination", "accuracy", "f1", "average_precision", "roc_auc")
REGRESSION = ("rms", "mae", "bias", "sigma_mad", "outlier_fraction")

# Completeness or contamination alone would choose a model that selects everything, or nothing.
SELECTABLE = {
    "classification": ("average_precision", "roc_auc", "f1", "accuracy"),
    "regression": ("rms", "mae", "sigma_mad", "outlier_fraction"),
}


def merit(metric: str) -> int:
    """The sign that makes a larger value the better one."""
    return -1 if metric in REGRESSION else 1


def spoken(metric: str) -> str:
    return {"roc_auc": "ROC AUC", "f1": "F1", "sigma_mad": "σ_MAD"}.get(metric, metric.replace("_", " "))

"""Publishing the jobs' journals to MLflow, and its UI."""

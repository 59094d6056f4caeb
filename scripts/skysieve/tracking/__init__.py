"""Each stage logs to a journal file; the track stage publishes the journals to MLflow."""

"""Metrics, intervals, calibration, blending and thresholds, on plain arrays."""

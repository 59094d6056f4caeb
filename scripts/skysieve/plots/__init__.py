"""The plot stage. Figures read results and never fit."""

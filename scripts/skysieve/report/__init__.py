"""Figures and pages. They read results and never fit."""

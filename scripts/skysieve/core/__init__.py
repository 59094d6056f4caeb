"""Errors, whole files, the layout of results, journals and workers."""

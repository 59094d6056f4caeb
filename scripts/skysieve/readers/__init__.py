"""Catalogue files, read in batches of Arrow columns."""

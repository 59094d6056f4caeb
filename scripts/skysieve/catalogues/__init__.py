"""Catalogue files: read in batches of Arrow columns, downloaded and written."""

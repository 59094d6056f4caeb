"""The address that models saved by 0.2.0 give for their loader."""

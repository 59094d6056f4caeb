"""Every figure, beside its caption. All of this folder's modules are loaded."""

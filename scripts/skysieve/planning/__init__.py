"""What the Snakefile needs. Imports nothing beyond Snakemake's own dependencies."""

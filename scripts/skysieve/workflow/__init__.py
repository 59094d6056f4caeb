"""The plan, fingerprints and resources. The only folder that imports Snakemake."""

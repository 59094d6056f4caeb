from pathlib import Path

from skysieve.job import job, ready

with job(snakemake) as (spec, folder):
    from skysieve.scoring.apply import apply

    ready()
    apply(spec, folder.model, Path(snakemake.output.table), snakemake.threads)

from skysieve.job import job

with job(snakemake) as (spec, folder):
    from skysieve.scoring.apply import apply

    apply(spec, folder.scorer, snakemake.threads)

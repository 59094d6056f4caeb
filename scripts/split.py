from skysieve.job import job

with job(snakemake) as (spec, folder):
    from skysieve.data.split import split

    split(spec, folder.fetched, folder.dataset)

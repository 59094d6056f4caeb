from skysieve.job import job, ready

with job(snakemake) as (spec, folder):
    from skysieve.data.split import split

    ready()
    split(spec, folder.fetched, folder.dataset)

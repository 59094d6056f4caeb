from skysieve.job import job, ready

with job(snakemake) as (spec, folder):
    from skysieve.data.fetch import fetch

    ready()
    fetch(spec, snakemake.config["addresses"], snakemake.config["data_dirs"], folder.fetched)

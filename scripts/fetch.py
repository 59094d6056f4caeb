from skysieve.job import job

with job(snakemake) as (spec, folder):
    from skysieve.data.fetch import fetch

    fetch(spec, snakemake.config["addresses"], snakemake.config["data_dirs"], folder.fetched)

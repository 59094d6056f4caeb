from skysieve.stages.job import job

with job(snakemake) as (spec, folder, journal):
    from skysieve.stages.fetch import download_all

    journal.seen = download_all(spec, snakemake.config["data_dirs"])

from skysieve.job import job

with job(snakemake) as (spec, folder):
    from skysieve.tracking.track import track

    track(spec, folder)

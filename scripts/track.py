from skysieve.stages.job import job

with job(snakemake) as (spec, folder, journal):
    from skysieve.stages.track import track

    track(spec, folder)

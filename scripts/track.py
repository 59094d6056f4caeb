from skysieve.job import job, ready

with job(snakemake) as (spec, folder):
    from skysieve.tracking.track import track

    ready()
    track(spec, folder, snakemake.input.stages)

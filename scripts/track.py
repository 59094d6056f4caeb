from skysieve.config.specs import TrackSpec
from skysieve.stages.job import job

with job(snakemake, TrackSpec) as (spec, folder, journal):
    from skysieve.stages.track import track

    track(spec, folder)

from skysieve.config.specs import Spec
from skysieve.stages.job import job

with job(snakemake, Spec) as (spec, folder, journal):
    from skysieve.stages.plot import plot

    pictures = plot(folder, snakemake.threads)
    journal.log("plot", metrics={"figures": len(pictures)}, artifacts=pictures)

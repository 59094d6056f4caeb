from skysieve.stages.job import job

with job(snakemake) as (spec, folder, journal):
    from skysieve.stages.plot import plot

    files = plot(folder, snakemake.threads)
    journal.log("plot", metrics={"figures": len({each.stem for each in files})}, artifacts=files)

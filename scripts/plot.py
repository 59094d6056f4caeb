from skysieve.job import job, ready

with job(snakemake) as (spec, folder):
    from skysieve.plots.plot import plot

    ready()
    plot(spec, folder, snakemake.threads)

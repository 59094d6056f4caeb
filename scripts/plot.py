from skysieve.job import job

with job(snakemake) as (spec, folder):
    from skysieve.plots.plot import plot

    plot(spec, folder, snakemake.threads)

from skysieve.job import job, ready

with job(snakemake) as (spec, folder):
    from skysieve.fitting.fit import fit_model

    ready()
    fit_model(spec, folder.dataset, folder.fit(snakemake.wildcards.part), snakemake.threads)

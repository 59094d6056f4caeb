from skysieve.job import job

with job(snakemake) as (spec, folder):
    from skysieve.fitting.fit import fit_model

    fit_model(spec, folder.dataset, folder.fit(snakemake.wildcards.part), snakemake.threads)

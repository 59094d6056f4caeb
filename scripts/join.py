from skysieve.stages.job import job

with job(snakemake) as (spec, folder, journal):
    from skysieve.stages.accounts import log_survey
    from skysieve.stages.join import join

    log_survey(journal, join(spec, folder, snakemake.threads))

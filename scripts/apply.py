from skysieve.stages.job import job

with job(snakemake) as (spec, folder, journal):
    from skysieve.stages.accounts import log_survey
    from skysieve.stages.apply import apply

    account, journal.seen = apply(spec, folder, snakemake.threads)
    if account:  # `join` logs a survey of several jobs, once
        log_survey(journal, account)

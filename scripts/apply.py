from skysieve.config.specs import ApplySpec
from skysieve.stages.accounts import log_survey
from skysieve.stages.job import job

with job(snakemake, ApplySpec) as (spec, folder, journal):
    from skysieve.stages.apply import apply
    from skysieve.stages.fetch import on_disk

    settings, target = snakemake.config, folder.tile(snakemake.wildcards.survey).with_suffix("")
    spec = spec.model_copy(update={"file": on_disk(spec.file, settings["addresses"], settings["data_dirs"], target)})
    if account := apply(spec, folder, snakemake.threads):  # `join` logs a survey of several files, once
        log_survey(journal, account)

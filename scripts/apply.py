from skysieve.config.specs import ApplySpec
from skysieve.core.layout import account_of
from skysieve.stages.accounts import account_metrics, account_params
from skysieve.stages.job import job

with job(snakemake, ApplySpec) as (spec, folder, journal):
    from skysieve.stages.apply import apply
    from skysieve.stages.fetch import on_disk

    settings, target = snakemake.config, folder.tile(snakemake.wildcards.survey).with_suffix("")
    spec = spec.model_copy(update={"file": on_disk(spec.file, settings["addresses"], settings["data_dirs"], target)})
    account = apply(spec, folder.draft(folder.model), snakemake.threads)
    if not spec.is_tile:  # `join` logs a survey of several files, once
        params, metrics = account_params(account), account_metrics(account)
        journal.log(f"apply {spec.out.stem}", params=params, metrics=metrics, artifacts=[account_of(spec.out)])

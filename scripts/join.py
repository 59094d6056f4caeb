from skysieve.config.specs import JoinSpec
from skysieve.core.layout import account_of
from skysieve.stages.accounts import account_metrics, account_params
from skysieve.stages.job import job

with job(snakemake, JoinSpec) as (spec, folder, journal):
    from skysieve.stages.join import join

    account = join(spec.pieces, spec.out)
    params, metrics = account_params(account), account_metrics(account)
    journal.log(
        f"apply {spec.out.stem}", stage="apply", params=params, metrics=metrics, artifacts=[account_of(spec.out)]
    )

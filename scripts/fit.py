from skysieve.stages.job import job

with job(snakemake) as (spec, folder, journal):
    from skysieve.stages.fit import fit

    for candidate in fit(spec, folder.dataset, folder.fit(snakemake.wildcards.part), snakemake.threads):
        journal.log(
            candidate.name,
            params=candidate.run_params(),
            # Completeness, contamination and the rest: on the test rows with intervals, out of fold, and in sample.
            metrics=candidate.shown | {"fit_seconds": candidate.fit_seconds},
            roc=candidate.roc,
            **candidate.run_details(),
        )

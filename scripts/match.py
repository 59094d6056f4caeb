from skysieve.stages.job import job

with job(snakemake) as (spec, folder, journal):
    from skysieve.stages.match import match

    accounts, journal.seen = match(spec, folder)
    figures = ("rows", "matched", "chance", "median_separation", "outbid")
    journal.log(
        f"match {snakemake.wildcards.survey.lstrip('_')}",
        params={f"{key}.{each['name']}": each[key] for each in accounts for key in ("radius", "on")},
        metrics={f"{key}.{each['name']}": each.get(key) for each in accounts for key in figures},
    )

from skysieve.stages.job import job

with job(snakemake) as (spec, folder, journal):
    from skysieve.stages.report import write_report

    figures = write_report(folder, spec.surveys)
    journal.log("report", artifacts=[folder.draft(folder.report), *figures], joins="plot")

from skysieve.config.specs import Spec
from skysieve.stages.job import job

with job(snakemake, Spec) as (spec, folder, journal):
    from skysieve.stages.report import write_report

    write_report(folder)
    journal.log("report", artifacts=[folder.draft(folder.report)], joins="plot")

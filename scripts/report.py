from skysieve.job import job

with job(snakemake) as (spec, folder):
    from skysieve.report.page import write_report

    write_report(folder)

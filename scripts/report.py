from skysieve.job import job, ready

with job(snakemake) as (spec, folder):
    from skysieve.report.page import write_report

    ready()
    write_report(folder)

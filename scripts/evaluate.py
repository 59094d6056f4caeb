from skysieve.job import job

with job(snakemake) as (spec, folder):
    from skysieve.evaluation.evaluate import evaluate

    evaluate(spec, folder)

from skysieve.job import job, ready

with job(snakemake) as (spec, folder):
    from skysieve.evaluation.evaluate import evaluate

    ready()
    evaluate(spec, folder, snakemake.input.fits)

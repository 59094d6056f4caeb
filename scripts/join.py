from pathlib import Path

from skysieve.job import job

with job(snakemake) as (spec, folder):
    from skysieve.scoring.join import join

    join(list(map(Path, spec["pieces"])), Path(spec["out"]))

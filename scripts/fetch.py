from skysieve.config.specs import FetchSpec
from skysieve.stages.job import job

with job(snakemake, FetchSpec) as (spec, folder, journal):
    from skysieve.stages.fetch import fetch

    files = fetch(spec, snakemake.config["addresses"], snakemake.config["data_dirs"], folder.fetched).every
    journal.log(
        "fetch",
        params={f"{key}.{n}": getattr(file, key) for key in ("sha256", "source") for n, file in enumerate(files)},
        metrics={"files": len(files), "bytes": sum(file.path.stat().st_size for file in files)},
        artifacts=[folder.fetched / "files.json"],
    )

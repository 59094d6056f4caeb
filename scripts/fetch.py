from skysieve.core.limits import MAX_LOGGED_FILES
from skysieve.stages.job import job

with job(snakemake) as (spec, folder, journal):
    from skysieve.stages.fetch import fetch

    fetched, journal.seen = fetch(spec, snakemake.config["data_dirs"], folder.fetched)
    files = fetched.every
    named = list(enumerate(files[:MAX_LOGGED_FILES]))
    journal.log(
        "fetch",
        params={f"{key}.{n}": getattr(file, key) for key in ("sha256", "source") for n, file in named},
        metrics={"files": len(files), "bytes": sum(file.path.stat().st_size for file in files)},
        artifacts=[folder.fetched / "files.json"],
    )

from skysieve.core.limits import MAX_CLASSES, MAX_LOGGED_FILES
from skysieve.stages.job import job

with job(snakemake) as (spec, folder, journal):
    from skysieve.stages.split import split

    facts = split(spec, folder.dataset)
    params = spec.split.model_dump() | {"cv_folds": spec.cv_folds, "features": ", ".join(facts.features)}
    params |= {f"sha256.{n}": file["sha256"] for n, file in enumerate(facts.files[:MAX_LOGGED_FILES])}
    counts = {"rows_read": facts.rows["read"], "rows_used": facts.rows["used"]}
    counts |= {"rows_train": facts.n_train, "rows_test": facts.n_test}
    counts |= {f"class.{name}": rows for name, rows in list(facts.classes.items())[:MAX_CLASSES]}
    journal.log("split", params=params, metrics=counts, artifacts=[folder.dataset / "dataset.json"])

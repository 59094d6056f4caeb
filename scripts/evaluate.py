from skysieve.config.specs import EvaluateSpec
from skysieve.stages.job import job

with job(snakemake, EvaluateSpec) as (spec, folder, journal):
    from skysieve.stages.evaluate import evaluate

    summary, candidates = evaluate(spec, folder)
    for blend in (each for each in candidates if each.members):
        metrics = blend.metrics | {"fit_seconds": blend.fit_seconds}
        journal.log(blend.name, params=blend.run_params(), metrics=metrics, roc=blend.roc, **blend.run_details())
    champion = summary["champion"] or {"name": "none", "test": {}}
    metrics = {f"champion_{name}": value for name, value in champion["test"].items()}
    journal.log(
        "evaluate",
        params={"champion": champion["name"], "select_by": summary["select_by"]},
        metrics=metrics | {"threshold": summary["threshold"], "candidates": len(candidates)},
        artifacts=[folder.draft(folder.leaderboard), folder.draft(folder.summary)],
        model=folder.draft(folder.model) if summary["champion"] else None,
        description=summary["answer"],
    )

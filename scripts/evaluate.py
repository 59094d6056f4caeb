from skysieve.config.specs import EvaluateSpec
from skysieve.stages.accounts import log_survey
from skysieve.stages.job import job

with job(snakemake, EvaluateSpec) as (spec, folder, journal):
    from skysieve.stages.evaluate import evaluate

    summary, candidates = evaluate(spec, folder, snakemake.threads)
    for blend in (each for each in candidates if each.members):
        metrics = blend.metrics | {"fit_seconds": blend.fit_seconds}
        journal.log(blend.name, params=blend.run_params(), metrics=metrics, roc=blend.roc, **blend.run_details())
    champion = summary["champion"] or {"name": "none", "test": {}}
    metrics = {f"champion_{name}": value for name, value in champion["test"].items()}
    for each in summary["comparison"][1:]:
        metrics |= {f"{name}.{each['feature_set']}": each[name] for name in each if "difference" in name}
    journal.log(
        "evaluate",
        params={"champion": champion["name"], "select_by": summary["select_by"]},
        metrics=metrics | {"threshold": summary["threshold"], "candidates": len(candidates)},
        artifacts=[folder.draft(folder.leaderboard), folder.draft(folder.summary)],
        model=folder.draft(folder.model) if summary["champion"] else None,
        description=summary["answer"],
    )
    if account := summary["unlabelled"]:
        log_survey(journal, account)

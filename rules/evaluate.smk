# In: every model's candidates. Out: the leaderboard, the champion and the summary.


rule evaluate:
    input:
        dataset=paths.dataset,
        fits=plan.fits,
    output:
        details=directory(paths.evaluation),
        leaderboard=report(str(paths.leaderboard), caption="../resources/leaderboard.rst", category="{study}"),
        summary=paths.summary,
        model=directory(paths.model),
        scorer=touch(paths.scorer),
    log:
        paths.log("evaluate"),
    conda:
        "../envs/skysieve.yaml"
    resources:
        mem_mb=sizing.memory(sizing.dataset_mb, 40),
        runtime=sizing.minutes(sizing.dataset_mb, 0.1),
    params:
        spec=plan.evaluate,
    script:
        "../scripts/evaluate.py"

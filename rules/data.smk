# In: a study's sources. Out: clean training and test rows, and their folds.
# Catalogues enter through their checksums in `spec`, so it is their content that reruns a study.


rule fetch:
    input:
        unpack(plan.inputs("fetch")),
    output:
        directory(paths.fetched),
        record=paths.record("fetch"),
    log:
        paths.log("fetch"),
    priority: 1000
    localrule: True
    conda:
        "../envs/skysieve.yaml"
    params:
        spec=plan.spec("fetch"),
    script:
        "../scripts/fetch.py"


rule split:
    input:
        unpack(plan.inputs("split")),
    output:
        directory(paths.dataset),
        record=paths.record("split"),
    log:
        paths.log("split"),
    priority: 1000
    conda:
        "../envs/skysieve.yaml"
    resources:
        mem_mb=sizing.memory(sizing.catalogue_mb, 4),
        runtime=sizing.minutes(sizing.catalogue_mb, 0.01),
    params:
        spec=plan.spec("split"),
    script:
        "../scripts/split.py"

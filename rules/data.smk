# In: a study's sources. Out: each row's counterparts; and clean training and test rows, and their folds.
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


rule download:
    input:
        unpack(plan.inputs("download")),
    output:
        record=paths.record("download", "{survey}"),
    log:
        paths.log("download", "{survey}"),
    priority: 1000
    localrule: True
    conda:
        "../envs/skysieve.yaml"
    params:
        spec=plan.spec("download"),
    script:
        "../scripts/download.py"


rule match:
    input:
        unpack(plan.inputs("match")),
    output:
        record=paths.record("match", "{survey}"),
    log:
        paths.log("match", "{survey}"),
    priority: 1000
    conda:
        "../envs/skysieve.yaml"
    threads: effort.up_to(2)
    resources:
        mem_mb=sizing.memory(sizing.match_mb(plan.survey_mb("match")), 2),
        runtime=sizing.minutes(plan.survey_mb("match"), 0.01),
    params:
        spec=plan.spec("match"),
    script:
        "../scripts/match.py"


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

# In: the journal that each job wrote. Out: MLflow in step with them, and a receipt.
# Most runs are there already, published as their jobs ended. Now what is lost is mended, and the rest superseded.
# It runs on the submit host, so no compute node opens the store.


rule track:
    input:
        unpack(plan.inputs("track")),
    output:
        paths.tracked,
        record=paths.record("track"),
    log:
        paths.log("track"),
    localrule: True
    conda:
        "../envs/skysieve.yaml"
    params:
        spec=plan.spec("track"),
    script:
        "../scripts/track.py"

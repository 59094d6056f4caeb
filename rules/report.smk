# In: the results. Out: the figures, and one page that shows it all.


rule plot:
    input:
        paths.evaluation,
    output:
        figures=report(
            directory(str(paths.figures)),
            patterns=["{figure}.png"],
            caption="../resources/figure.rst",
            category="{study}",
        ),
        listing=directory(paths.plotted),
    log:
        paths.log("plot"),
    conda:
        "../envs/skysieve.yaml"
    threads: effort.up_to(4)
    resources:
        mem_mb=sizing.memory(sizing.dataset_mb, 4),
        runtime=sizing.minutes(sizing.dataset_mb, 0.01),
    params:
        spec=plan.plot,
    script:
        "../scripts/plot.py"


rule report:
    input:
        paths.summary,
        paths.figures,
        paths.plotted,
    output:
        report(str(paths.report), caption="../resources/report.rst", category="{study}"),
    log:
        paths.log("report"),
    localrule: True
    conda:
        "../envs/skysieve.yaml"
    params:
        spec=plan.report,
    script:
        "../scripts/report.py"

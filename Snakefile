# Data flows one way: fetch -> split -> fit -> evaluate -> plot -> report -> track, and evaluate -> apply.
import sys
from pathlib import Path

sys.path.insert(0, str(Path(workflow.basedir) / "scripts"))

from skysieve.layout import Folder
from skysieve.planning import closing, sizing
from skysieve.planning.plan import Plan, prepare_interpreter

prepare_interpreter()
plan = Plan(workflow, config)
effort = sizing.Effort(workflow, plan.studies)
paths = Folder("{study}")


wildcard_constraints:
    study="[^/]+",
    part="[^/]+",
    survey="[^/.]+",


rule all:
    input:
        [plan.targets(study) for study in plan.listed],


include: "rules/data.smk"
include: "rules/fit.smk"
include: "rules/evaluate.smk"
include: "rules/report.smk"
include: "rules/apply.smk"
include: "rules/track.smk"


for study in plan.studies:

    rule:
        name:
            study
        input:
            plan.targets(study),


onstart:
    closing.start(workflow)


onsuccess:
    closing.succeed(workflow)


onerror:
    closing.fail(workflow)

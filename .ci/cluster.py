"""
Run a study on a Slurm of two nodes, tracked by `mlflow server` on PostgreSQL, and compare it with a local run.
Needs root and Debian's slurm-wlm, munge and postgresql. Everything is on loopback, in a scratch folder.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from helpers import ROOT, Project, free_port, serving, survey
from services import start, start_postgres, wait_for

SLURM = """
ClusterName=scratch
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmUser=root
AuthInfo=socket={home}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool-%n
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd-%n.pid
JobCompType=jobcomp/filetxt
JobCompLoc={home}/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=one NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[1]} CPUs=2 RealMemory=8000
NodeName=two NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[2]} CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
"""


def start_slurm(stack, home):
    (key := home / "munge.key").write_bytes(os.urandom(128))
    key.chmod(0o600)
    files = [f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")]
    start(stack, home, "munged", "-F", "--force", f"--socket={home}/munge.socket", *files)
    wait_for((home / "munge.socket").exists, "munged")
    host, config = socket.gethostname().split(".")[0], home / "slurm.conf"
    config.write_text(SLURM.format(host=host, home=home, ports=[free_port() for _ in range(3)]))
    # A job's inner srun does not inherit SLURM_CONF, and would ask DNS for a controller.
    (wrapper := home / "bin/srun").parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\nSLURM_CONF={config} exec {shutil.which("srun")} "$@"\n')
    wrapper.chmod(0o755)
    os.environ.update(SLURM_CONF=str(config), PATH=f"{wrapper.parent}:{os.environ['PATH']}")
    start(stack, home, "slurmctld", "-D", "-c")
    for node in ("one", "two"):
        start(stack, home, "slurmd", "-D", "-N", node)
    wait_for(lambda: subprocess.run(["sinfo", "-N"], capture_output=True).stdout.count(b"idle") == 2, "Slurm")


def project(folder, jobs):
    folder.mkdir()
    result = Project.small(folder)
    result.study["models"]["knn"] |= {"weights": ["uniform", "distance"], "jobs": jobs}
    (folder / "tiles").mkdir()
    for tile in range(12):
        survey(50, seed=tile + 1).to_parquet(folder / f"tiles/{tile}.parquet")
    result.study["apply_to"]["survey"] |= {"data": "tiles", "job_mb": 500 if jobs == 1 else 0.4}
    return result


def main():
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home.chmod(0o755)
        local, remote, port = project(home / "local", 1), project(home / "remote", 2), free_port()
        local.run()
        start_slurm(stack, home)
        store = f"postgresql://postgres@127.0.0.1:{start_postgres(stack, home)}/postgres"
        server = ["mlflow", "server", "--workers", "1", "--backend-store-uri", store]
        stack.enter_context(
            serving([*server, "--artifacts-destination", home / "artifacts"], port, home, home / "mlflow.log")
        )
        remote.env["MLFLOW_TRACKING_URI"] = f"http://127.0.0.1:{port}"
        # With no accounting database, only squeue knows the jobs.
        options = ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"]
        options += ["--seconds-between-status-checks", "1", "--slurm-keep-successful-logs"]
        output = remote.run("--profile", ROOT / "profiles/slurm", *options).stdout

        nodes = re.findall(r"JobState=COMPLETED .*NodeList=(\w+)", (home / "jobs.txt").read_text())
        submitted, lots = len(nodes), len(list(remote.path.glob("results/small/logs/apply-*")))
        assert lots > 1 and submitted == 7 + lots, f"split, three fits, evaluate, plot and join too:\n{output}"
        last = re.findall(r"JobId=(\d+) .*NodeList=(\w+)", (home / "jobs.txt").read_text())
        scoring = {path.stem for path in remote.path.glob(".snakemake/slurm_logs/rule_apply/**/*.log")}
        assert {node for job, node in last if job in scoring} == {"one", "two"}, "the tiles should spread"
        scored = [pd.read_parquet(each.path / "results/small/scored/survey.parquet") for each in (local, remote)]
        assert scored[0].equals(scored[1]) and len(scored[0]) == 600
        assert remote.leaderboard().equals(local.leaderboard()) and not (remote.path / "mlflow.db").exists()
        remote.assert_tracked()
        assert len(list(home.glob("artifacts/**/roc.svg"))) == len(local.leaderboard())
        assert remote.client().get_model_version_by_alias("small", "champion")
        print(f"{submitted} Slurm jobs gave the local leaderboard; {len(remote.runs())} runs are on PostgreSQL.")


if __name__ == "__main__":
    main()

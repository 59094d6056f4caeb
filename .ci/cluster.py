"""
Run a study on a one-node Slurm, tracked by `mlflow server` on PostgreSQL, and compare it with a local run.
Needs root and Debian's slurm-wlm, munge and postgresql. Everything is on loopback, in a scratch folder.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from helpers import ROOT, Project, free_port, kill_tree, serving

SLURM = """
ClusterName=scratch
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
SlurmUser=root
AuthInfo=socket={home}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc={home}/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
"""


def start(stack, home, *command, **options):
    log = stack.enter_context((home / f"{Path(command[0]).name}.log").open("w"))
    process = subprocess.Popen(command, cwd=home, stdout=log, stderr=log, **options)
    stack.callback(kill_tree, process)


def wait_for(ready, what):
    for _ in range(150):
        if ready():
            return
        time.sleep(0.2)
    sys.exit(f"{what} did not start.")


def start_slurm(stack, home):
    (key := home / "munge.key").write_bytes(os.urandom(128))
    key.chmod(0o600)
    files = [f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")]
    start(stack, home, "munged", "-F", "--force", f"--socket={home}/munge.socket", *files)
    wait_for((home / "munge.socket").exists, "munged")
    host, config = socket.gethostname().split(".")[0], home / "slurm.conf"
    config.write_text(SLURM.format(host=host, home=home, controller_port=free_port(), node_port=free_port()))
    # A job's inner srun does not inherit SLURM_CONF, and would ask DNS for a controller.
    (wrapper := home / "bin/srun").parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\nSLURM_CONF={config} exec {shutil.which("srun")} "$@"\n')
    wrapper.chmod(0o755)
    os.environ.update(SLURM_CONF=str(config), PATH=f"{wrapper.parent}:{os.environ['PATH']}")
    start(stack, home, "slurmctld", "-D", "-c")
    start(stack, home, "slurmd", "-D")
    wait_for(lambda: b"idle" in subprocess.run(["sinfo"], capture_output=True).stdout, "Slurm")


def start_postgres(stack, home):
    programs, data, port = max(Path("/usr/lib/postgresql").glob("*/bin")), home / "postgres", str(free_port())
    data.mkdir()
    shutil.chown(data, "postgres")
    subprocess.run(
        [programs / "initdb", "-A", "trust", data], user="postgres", cwd=home, check=True, capture_output=True
    )
    start(
        stack,
        home,
        programs / "postgres",
        "-D",
        data,
        "-h",
        "127.0.0.1",
        "-p",
        port,
        "-k",
        data,
        user="postgres",
    )
    wait_for(lambda: not subprocess.call([programs / "pg_isready", "-qh", "127.0.0.1", "-p", port]), "PostgreSQL")
    return f"postgresql://postgres@127.0.0.1:{port}/postgres"


def project(folder, jobs):
    folder.mkdir()
    result = Project.small(folder)
    result.study["models"]["knn"] |= {"weights": ["uniform", "distance"], "jobs": jobs}
    return result


def main():
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home.chmod(0o755)
        local, remote, port = project(home / "local", 1), project(home / "remote", 2), free_port()
        local.run()
        start_slurm(stack, home)
        server = ["mlflow", "server", "--workers", "1", "--backend-store-uri", start_postgres(stack, home)]
        stack.enter_context(
            serving([*server, "--artifacts-destination", home / "artifacts"], port, home, home / "mlflow.log")
        )
        remote.env["MLFLOW_TRACKING_URI"] = f"http://127.0.0.1:{port}"
        # With no accounting database, only squeue knows the jobs.
        options = ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"]
        options += ["--seconds-between-status-checks", "1"]
        output = remote.run("--profile", ROOT / "profiles/slurm", *options).stdout

        submitted = (home / "jobs.txt").read_text().count("JobState=COMPLETED")
        assert submitted == 7, f"split, three fits, evaluate, plot and apply should run on Slurm:\n{output}"
        assert remote.leaderboard().equals(local.leaderboard()) and not (remote.path / "mlflow.db").exists()
        remote.assert_tracked()
        assert len(list(home.glob("artifacts/**/roc.svg"))) == len(local.leaderboard())
        assert remote.client().get_model_version_by_alias("small", "champion")
        print(f"{submitted} Slurm jobs gave the local leaderboard; {len(remote.runs())} runs are on PostgreSQL.")


if __name__ == "__main__":
    main()

"""Time a command, and follow the memory of all of its processes."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import yaml

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
RIVALS = ROOT / "benchmarks/rivals"
SCRATCH = Path(tempfile.gettempdir()) / "skysieve-benchmarks"
BIN = Path(sys.executable).parent
SKYSIEVE, SNAKEMAKE = [BIN / "skysieve", "run"], [BIN / "snakemake", "-s", ROOT / "Snakefile"]
# Every timed command is offline: its proxy is a closed port.
OFFLINE = dict.fromkeys(("http_proxy", "https_proxy"), "http://127.0.0.1:9") | {"MLFLOW_DISABLE_TELEMETRY": "true"}


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float = 0


def empty(name):
    shutil.rmtree(folder := SCRATCH / name, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def _cpu_seconds():
    return os.times().children_user + os.times().children_system


def timed(command, folder, memory=False):
    """Memory is the peak of the summed proportional set sizes, so pages that workers share count once."""
    peak, start, cpu = 0, time.perf_counter(), _cpu_seconds()
    with (folder / "output.log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | OFFLINE, stdout=log, stderr=log)

    def watch():
        nonlocal peak
        while process.returncode is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                peak = max(peak, sum(each.memory_full_info().pss for each in [parent, *parent.children(True)]))
            time.sleep(0.25)

    if memory:
        threading.Thread(target=watch, daemon=True).start()
    if process.wait():
        sys.exit(f"{command} failed. See {folder / 'output.log'}")
    return Cost(time.perf_counter() - start, peak / 1e6, _cpu_seconds() - cpu)


def python(code, folder, *arguments, memory=False):
    return timed([sys.executable, "-c", code, *arguments], folder, memory)


def skysieve(folder, studies, *arguments, cores=2, memory=False, command=SKYSIEVE):
    (folder / "config.yaml").write_text(yaml.safe_dump({"studies": studies, "data_dirs": [str(SHARED / "data")]}))
    cost = timed([*command, "--cores", str(cores), *arguments], folder, memory)
    if "candidates failed" in (folder / "output.log").read_text():
        sys.exit(f"Some candidates failed, so the time means nothing. See {folder}")
    return cost


def in_turn(contenders, repeats):
    """Each contender's median cost. They take turns, so that a slow spell of the machine falls on all."""
    rounds = [[run() for run in contenders.values()] for _ in range(repeats)]
    return {name: Cost(*cost) for name, cost in zip(contenders, np.median(rounds, axis=0), strict=True)}


def compare(work, contenders, repeats):
    costs = in_turn(contenders, repeats)
    for name, cost in costs.items():
        memory = f", {cost.megabytes:,.0f} MB" if cost.megabytes else ""
        ratio = cost.seconds / next(iter(costs.values())).seconds
        show(f"{work}: {name}", f"{cost.seconds:.2f} s, {cost.cpu_seconds:.1f} CPU s{memory}, ratio {ratio:.2f}")


def built_in():
    return yaml.safe_load((ROOT / "config.yaml").read_text())["studies"]


def show(label, text):
    print(f"{label:<66} {text}", flush=True)

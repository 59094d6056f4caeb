"""An environment for each rival: they need other versions of the libraries than skysieve does."""

import os
import subprocess
import sys
from pathlib import Path

from measure import SCRATCH

PACKAGES = {
    # fastai's transforms fail with a later plum-dispatch.
    "autogluon": ["autogluon.tabular[lightgbm,catboost,xgboost,fastai]>=1.6,<1.7", "plum-dispatch<2.7", "pyarrow"],
    "rail": [f"pz-rail-{part}>=2,<3" for part in ("base", "flexzboost", "gpz-v1", "sklearn")],
}


def python_of(tool):
    """The interpreter that a variable such as AUTOGLUON_PYTHON names, or one made here from RIVALS_PYTHON."""
    if chosen := os.environ.get(f"{tool.upper()}_PYTHON"):
        return Path(chosen)
    if not (ready := SCRATCH / tool / "ready").exists():
        subprocess.run([os.environ.get("RIVALS_PYTHON", sys.executable), "-m", "venv", ready.parent], check=True)
        subprocess.run([ready.parent / "bin/pip", "install", "-q", *PACKAGES[tool]], check=True)
        ready.touch()
    return ready.parent / "bin/python"

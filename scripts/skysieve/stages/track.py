"""The track stage: have the whole study checked against the store. A store that fails never fails the run."""

import os

from skysieve.config.specs import TrackSpec
from skysieve.core.files import write_json
from skysieve.core.layout import Folder
from skysieve.tracking.follower import FOLLOWED
from skysieve.tracking.writer import write


def track(spec: TrackSpec, folder: Folder) -> None:
    """The follower does it when this job ends, and writes the receipt again. A host that lacks MLflow has none."""
    if FOLLOWED in os.environ:
        behind: str | None = "Publishing did not finish."
    else:
        behind = write(folder.root.name, spec.simulated, spec.journals, spec.token)
    write_json(folder.tracked, {"behind": behind})

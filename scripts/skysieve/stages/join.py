"""Join the scored pieces of a survey that took several jobs, in order."""

from typing import Any

from skysieve.champion.stored import data_of, read_champion
from skysieve.config.specs import JoinSpec
from skysieve.core.layout import Folder
from skysieve.stages.finish import finish
from skysieve.surveys.packs import pieces_of


def join(spec: JoinSpec, folder: Folder, workers: int = 1) -> dict[str, Any]:
    """Returns the joined table's account."""
    pieces = pieces_of(spec.store, spec.packs)
    return finish(read_champion(data_of(folder.draft(folder.model))), pieces, spec.finish, folder, workers)

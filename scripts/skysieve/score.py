"""`skysieve score`: the work of the `apply` rule, without Snakemake. It only reads the study's folder."""

import glob
import os
import shutil
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from skysieve.api import model_folder
from skysieve.catalogues.folders import files_of, one_file
from skysieve.catalogues.writers import WRITERS, check_output, form_of
from skysieve.champion.stored import data_of, read_champion
from skysieve.config.keys import Survey
from skysieve.config.mistakes import checked
from skysieve.config.specs import ApplySpec, CatalogueFile, Finish
from skysieve.config.studies import check_survey
from skysieve.core.errors import SieveError, listing
from skysieve.core.files import read_json
from skysieve.core.layout import Folder, account_of, beside
from skysieve.core.records import follows
from skysieve.stages.apply import apply_champion
from skysieve.surveys.dealing import deal
from skysieve.surveys.guards import refuse_overwriting, refuse_repeats

NEED_LABELLED_ROWS = ("follow_up", "verified", "bins", "weight", "densities")


def _is_whole(folder: Folder) -> bool:
    """Whether the labelled rows in it are those that its model was made from. A run that stops may part them."""
    if not (folder.made_by.exists() and folder.out_of_fold.exists() and folder.dataset.exists()):
        return False
    fits = [folder.record("fit", Path(each).name) for each in read_json(folder.made_by)["fits"]]
    return follows(folder.record("evaluate"), fits) and all(follows(each, [folder.record("split")]) for each in fits)


def _check_paths(files: list[CatalogueFile], out: Path) -> None:
    if form_of(out) not in WRITERS:
        raise SieveError(f"The output's name must end in one of: {listing(f'.{each}' for each in WRITERS)}.")
    refuse_overwriting(files, [out, *beside(out)])
    if out.exists() and not account_of(out).exists():
        raise SieveError(f"{out} exists, and is no scored table of skysieve's. Move it, or name another output.")


def score(model: str, keys: dict[str, Any], out: Path, workers: int) -> dict[str, Any]:
    """`keys` are those of an entry of `apply_to`. Returns the survey's account."""
    survey = checked(Survey, keys)
    files = [file for source in survey.data for file in files_of(str(source.path), source.table)]
    refuse_repeats(files)
    _check_paths(files, out)
    check_output(form_of(out), survey.keep)
    saved = model_folder(model)
    champion, folder = read_champion(data_of(saved)), Folder.at(saved.parent)
    check_survey(survey, champion.task.key)
    if survey.positive_fraction:
        champion.task.require_threshold("positive_fraction")
    is_judged = saved.resolve() == folder.model and _is_whole(folder)
    if not is_judged and (given := [key for key in NEED_LABELLED_ROWS if getattr(survey, key)]):
        raise SieveError(f"`{given[0]}` needs the folder of a study that this version has run to its end.")
    verified = one_file(survey.verified, "verified") if survey.verified else None
    (packs,) = deal(files, [os.path.getsize(file.path) for file in files], inf)
    own = {"packs": packs, "finish": Finish.of(survey, out=out, verified=verified, is_judged=is_judged)}
    own |= (
        {"carried": read_json(folder.made_by)["keep"]} if is_judged else {"positive_fraction": survey.positive_fraction}
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    for leftover in out.parent.glob(f".{glob.escape(out.name)}.*.scoring"):  # of a run that was killed
        shutil.rmtree(leftover)
    # Beside the output, since a temporary folder may be small or in memory.
    with TemporaryDirectory(".scoring", f".{out.name}.", out.parent) as scratch:
        spec = ApplySpec.of(survey, store=Path(scratch, out.stem), checksums=bool(survey.follow_up or verified), **own)
        account = apply_champion(champion, "", spec, folder, workers)[0]
    assert account
    return account

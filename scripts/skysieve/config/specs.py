"""Each job's spec: its slice of the config, with all else that its result depends on."""

from pathlib import Path
from typing import Any

from skysieve.config.grid import Grid
from skysieve.config.keys import (
    ApplyKeys,
    ChoiceKeys,
    FileKeys,
    MatchKeys,
    PlaceKeys,
    Section,
    Source,
    SplitKeys,
    Survey,
)
from skysieve.core.files import text_digest, write_text

Key = int | str | None


class Spec(Section):
    code: str = ""  # a digest of the modules that the job imports
    versions: dict[str, str | None] = {}


class CatalogueFile(Section):
    path: Path
    table: str | None = None
    source: str = ""  # where it came from
    sha256: str = ""
    readme: str = ""  # a digest of its description, if that is in a file beside it
    keys: dict[str, Key] = {}  # of its partition, from the names of its folders
    matched: Path | None = None  # the folder of its counterparts


def pack_name(pack: list[CatalogueFile]) -> str:
    return text_digest([[str(file.path), file.table] for file in pack])


class FetchSpec(Spec):
    data: list[CatalogueFile | Source]
    test_data: list[CatalogueFile | Source]


class Files(Section):
    """What `fetch` leaves for `split`."""

    data: list[CatalogueFile]
    test_data: list[CatalogueFile]

    @classmethod
    def read(cls, fetched: Path) -> Files:
        return cls.model_validate_json((fetched / "files.json").read_bytes())

    def write(self, folder: Path) -> None:
        write_text(folder / "files.json", self.model_dump_json())

    def with_counterparts(self, folder: Path) -> Files:
        return Files(**{role: [each.model_copy(update={"matched": folder}) for each in files] for role, files in self})

    @property
    def every(self) -> list[CatalogueFile]:
        return self.data + self.test_data


class DownloadSpec(Spec):
    sources: dict[str, Source]  # by where each goes


class OtherCatalogue(MatchKeys):
    name: str
    files: list[CatalogueFile]


class MatchSpec(Spec, PlaceKeys):
    files: list[CatalogueFile]  # a survey's; the labelled table's are those that `fetch` left
    others: list[OtherCatalogue]
    out: Path


class SplitSpec(Spec, SplitKeys):
    listed_in: Path  # the folder where the job before left its Files


class FitSpec(Spec):
    grid: Grid
    share: int = 0  # which of the grid's jobs this is


class EvaluateSpec(Spec, ChoiceKeys, FileKeys):
    unlabelled_out: Path
    fits: list[Path]
    max_members: int | None  # of the ensemble, if there is one


class Finish(Section):
    """What a survey's final files depend on, beyond its scores."""

    out: Path
    positive_fraction: float | None = None
    follow_up: int | None = None
    verified: CatalogueFile | None = None
    bins: list[float] = []
    weight: str | None = None
    densities: bool = False
    part_rows: int | None = None
    matched: Path | None = None
    is_unlabelled: bool = False  # the study's own rows with no label
    details: Path | None = None  # where to leave what the report draws from
    is_judged: bool = True  # against the labelled rows; or else the saved threshold stands

    @classmethod
    def of(cls, survey: Survey, **more: Any) -> Finish:
        own = {"positive_fraction", "follow_up", "bins", "weight", "densities", "part_rows"}
        return cls(**survey.model_dump(include=own), **more)


class ApplySpec(Spec, ApplyKeys):
    packs: list[list[CatalogueFile]]
    store: Path  # of their scores
    where: str | None = None
    checksums: bool = True  # they tell a rerun what has changed, and a follow-up list which survey it is of
    carried: list[str] = []  # the study's own `keep`
    finish: Finish | None = None  # if the survey takes several jobs, that is left to `join`

    @classmethod
    def of(cls, survey: Survey, **more: Any) -> ApplySpec:
        """It takes no `positive_fraction`: a piece has the labelled table's shares."""
        own = survey.model_dump(include={*ApplyKeys.model_fields, "where"} - {"positive_fraction"})
        own["keep"] += [survey.weight] if survey.weight else []
        return cls(**own | more)


class JoinSpec(Spec):
    store: Path
    packs: list[str]
    finish: Finish


class ReportSpec(Spec):
    surveys: list[str]


class TrackSpec(Spec):
    journals: list[Path]
    simulated: bool
    token: str  # the same for as long as the store is in step


OF_RULE: dict[str, type[Spec]] = {
    "fetch": FetchSpec,
    "download": DownloadSpec,
    "match": MatchSpec,
    "split": SplitSpec,
    "fit": FitSpec,
    "evaluate": EvaluateSpec,
    "plot": Spec,
    "apply": ApplySpec,
    "join": JoinSpec,
    "report": ReportSpec,
    "track": TrackSpec,
}

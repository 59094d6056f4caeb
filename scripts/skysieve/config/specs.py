"""Each job's spec: its slice of the config, with all else that its result depends on."""

from pathlib import Path

from skysieve.config.grid import Grid
from skysieve.config.keys import ApplyKeys, ChoiceKeys, FileKeys, Section, Source, SplitKeys


class Spec(Section):
    code: str = ""  # a digest of the modules that the job imports
    versions: dict[str, str | None] = {}


class CatalogueFile(Section):
    path: Path
    table: str | None = None
    source: str = ""  # where it came from
    sha256: str = ""
    readme: str = ""  # a digest of its description, if that is in a file beside it


class FetchSpec(Spec):
    data: list[CatalogueFile | Source]
    test_data: list[CatalogueFile | Source]


class Files(Section):
    """What `fetch` leaves for `split`."""

    data: list[CatalogueFile]
    test_data: list[CatalogueFile]

    @classmethod
    def read(cls, fetched: Path) -> "Files":
        return cls.model_validate_json((fetched / "files.json").read_bytes())

    @property
    def every(self) -> list[CatalogueFile]:
        return self.data + self.test_data


class SplitSpec(Spec, SplitKeys):
    pass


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
    is_unlabelled: bool = False  # the study's own rows with no label


class ApplySpec(Spec, ApplyKeys):
    file: CatalogueFile | Source  # an address is downloaded by the job
    piece: Path
    carried: list[str] = []  # the study's own `keep`
    finish: Finish | None = None  # a tile has none: that is left to `join`

    @property
    def local(self) -> Path | None:
        return self.file.path if isinstance(self.file, CatalogueFile) else None


class JoinSpec(Spec):
    pieces: list[Path]
    finish: Finish


class ReportSpec(Spec):
    surveys: list[str]


class TrackSpec(Spec):
    journals: list[Path]
    simulated: bool
    token: str  # the same for as long as the store is in step

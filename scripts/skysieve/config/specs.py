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


class ApplySpec(Spec, ApplyKeys):
    file: CatalogueFile | Source  # an address is downloaded by the job
    out: Path
    carried: list[str] = []  # the study's own `keep`
    is_tile: bool = False

    @property
    def local(self) -> Path | None:
        return self.file.path if isinstance(self.file, CatalogueFile) else None


class JoinSpec(Spec):
    pieces: list[Path]
    out: Path


class TrackSpec(Spec):
    journals: list[Path]
    simulated: bool
    token: str  # the same for as long as the store is in step

"""Every key of the config, declared once. The schema and docs/configuration.md are made from these."""

import re
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from skysieve.core.errors import redact
from skysieve.core.limits import MAX_BINS, MAX_FEATURES, MAX_FOLLOW_UP, MAX_RADIUS
from skysieve.core.spreadsheet import PLAIN_NUMBER

MAIN_SET = "features"  # its name among the `feature_sets`


def _whole(value: Any) -> Any:
    """YAML leaves 1e3 as text."""
    is_number = isinstance(value, str) and re.fullmatch(PLAIN_NUMBER, value) and not value.isdigit()
    return float(value) if is_number else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _none(value: Any) -> Any:
    """Snakemake turns everything nested in --config into text."""
    return None if value == "None" else value


def _text_keys(value: Any) -> Any:
    return {str(key): each for key, each in value.items()} if isinstance(value, dict) else value


def _source(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if re.match(r"\w+://", value):
        raise ValueError(f"An address needs its checksum: write {{url: {value} , sha256: ...}}.")
    loader = re.fullmatch(r"(?:astroML[.:](?:datasets\.)?)?(fetch_\w+)", value, re.IGNORECASE)
    return {"astroml": loader[1]} if loader else {"path": value}


def _entries(value: Any) -> Any:
    if isinstance(value, list):
        return {str(name): {} for name in value}
    return {name: entry or {} for name, entry in value.items()} if isinstance(value, dict) else value


Whole = Annotated[int, BeforeValidator(_whole)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_whole)]
Counts = Annotated[list[Count], Field(min_length=1), BeforeValidator(_listed, int | list[int])]
Fraction = Annotated[float, Field(gt=0, lt=1)]
Rate = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[str, BeforeValidator(lambda name: name.strip() if isinstance(name, str) else name, str | float)]
Names = Annotated[list[Name], BeforeValidator(_listed, Name | list[Name])]
Features = Annotated[list[Name], Field(min_length=1, max_length=MAX_FEATURES)]
Cell = bool | int | float | str
Cells = Annotated[list[Cell], BeforeValidator(_listed, Cell | list[Cell])]
Scale = Literal["none", "standard", "whiten", "straight", "robust", "augment"]
Optional = BeforeValidator(_none)


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        ser_json_inf_nan="constants",
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


class Source(Section):
    """A source: in any `data`, or in `test_data`"""

    path: str | None = None
    """A path, a glob or a folder."""
    table: Name | None = None
    """Its name or number (from 1), in a FITS, VOTable or HDF5 file of several unlike tables."""
    url: str | None = Field(None, pattern="^https?://")
    """An http or https address."""
    sha256: str | None = Field(None, pattern="^[0-9a-fA-F]{64}$")
    """The checksum of the file at `url`."""
    tap: str | None = Field(None, pattern="^https?://")
    """The address of an archive's TAP service."""
    query: str | None = None
    """What to ask it, in ADQL."""
    timeout: float = Field(3600, gt=0)
    """How many seconds to wait for its answer."""
    token_from: str | None = None
    """The environment variable that holds its access token."""
    astroml: str | None = None
    """An astroML loader, such as `fetch_sdss_specgals`."""
    start: Whole = Field(0, ge=0)
    """The first row taken from the loader's table."""
    step: Count = 1
    """Take every so-manyth row of the loader's table."""
    simulated: Count | None = None
    """The number of rows of a simulated survey."""
    seed: Whole = Field(0, ge=0)
    """The simulated survey's seed."""

    @property
    def address(self) -> str | None:
        return self.url or self.tap

    @property
    def identity(self) -> str:
        """Of an address: the same with its credentials and without."""
        return self.sha256 or redact(str(self.tap))

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        partners = {"url": "sha256", "sha256": "url", "tap": "query", "query": "tap", "token_from": "tap"}
        for key, partner in (partners | {"start": "astroml", "seed": "simulated"}).items():
            if getattr(self, key) and not getattr(self, partner):
                raise ValueError(f"`{key}` needs `{partner}`.")
        if self.step > 1 and not self.astroml:
            raise ValueError("`step` needs `astroml`.")
        if sum(map(bool, (self.path, self.url, self.tap, self.astroml, self.simulated))) != 1:
            raise ValueError("A source takes only one of path, url, tap, astroml and simulated.")
        return self


Sources = Annotated[
    list[Annotated[Source, BeforeValidator(_source)]],
    Field(min_length=1),
    BeforeValidator(_listed, str | Source | list[str | Source]),
]


class Split(Section):
    """`split`"""

    test_fraction: Fraction = 0.25
    """The share of the rows held out."""
    seed: Whole = Field(default=0, ge=0, le=4_000_000_000)
    """Seeds the split and the folds."""
    stratify: bool = True
    """Give each class its share. `false` is astroML's `split_samples`, row for row."""
    test_first: bool = False
    """With `stratify: false`, scikit-learn's `train_test_split` instead, row for row."""


class OperatingPoint(Section):
    """`operating_point`"""

    max_contamination: Rate | None = None
    """The most complete sample that is at least this clean."""
    min_completeness: Rate | None = None
    """The cleanest sample that is at least this complete."""
    confidence: Annotated[float, Field(ge=0.5, le=0.99)] | None = None
    """The goal must hold with this probability, from 0.5 to 0.99, and not just on average."""

    @property
    def goal(self) -> dict[str, float]:
        return self.model_dump(exclude_none=True)

    @model_validator(mode="after")
    def _one_goal(self) -> Self:
        if self.max_contamination is not None and self.min_completeness is not None:
            raise ValueError("It takes only one of: max_contamination, min_completeness.")
        if set(self.goal) == {"confidence"}:
            raise ValueError("`confidence` needs a goal: max_contamination or min_completeness.")
        return self


class FileKeys(Section):
    columns: list[Name] | None = None
    """Column names, for a text file with no usable header."""
    units: dict[Name, Name] = {}
    """Units by column, where the files declare none or wrong ones, such as `{flux: mJy}`."""


class PlaceKeys(FileKeys):
    position: Annotated[list[Name], Field(min_length=2, max_length=2)] | None = None
    """The columns of right ascension and declination to match by. By default they are found by UCD or usual name."""


class MatchKeys(PlaceKeys):
    radius: Annotated[float, Field(gt=0, le=MAX_RADIUS)] | None = None
    """Match by position, within so many arcseconds, up to 3,600."""
    key: (
        Annotated[list[Name], Field(min_length=1, max_length=2), BeforeValidator(_listed, Name | list[Name])] | None
    ) = None
    """Match by this column instead. If the two catalogues name it differently, write `[ours, theirs]`."""


class Match(MatchKeys):
    """A catalogue to take columns from: `match.<name>`"""

    data: Sources
    """A path, a glob, a folder, a source with `path`, `url` or `tap`, or a list of these."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.radius) == bool(self.key):
            raise ValueError("It takes either `radius`, in arcseconds, or `key`.")
        return self


class Matching(PlaceKeys):
    match: dict[str, Match] = {}
    """Catalogues to take more columns from, by name and in this order (below)."""


class ApplyKeys(FileKeys):
    keep: list[Name] = []
    """Columns copied to the output."""
    absent: Names = []
    """Inputs that this catalogue is expected to lack, such as a band that it did not observe. Their gaps then say
    nothing about the object."""
    positive_fraction: Annotated[Fraction | None, Optional] = None
    """The share of positives in this catalogue, if you know it. By default it is estimated."""


class Survey(Matching, ApplyKeys):
    """A catalogue to score: `apply_to.<name>`"""

    data: Sources
    """A path, a glob, a folder, a source with `path`, `url` or `tap`, or a list of these."""
    where: str | None = None
    """A row filter. Only the rows that pass it are scored and written."""
    format: str = "parquet"
    """`parquet`, `fits`, `csv`, `ecsv` or `votable`."""
    part_rows: Annotated[Count | None, Optional] = None
    """Write the scored table as a folder of parts, each of so many rows."""
    job_mb: float = Field(500, gt=0)
    """Deal the tiles to jobs of about so many megabytes. The results are the same."""
    follow_up: Annotated[Annotated[Whole, Field(ge=20, le=MAX_FOLLOW_UP)] | None, Optional] = None
    """Write a list of this many objects to check, from 20 to 100,000."""
    verified: Annotated[str | None, Optional] = None
    """The path of that list, with the target filled in."""
    bins: Annotated[list[float], Field(max_length=MAX_BINS + 1)] = []
    """For a redshift: the edges of bins in the fitted redshift, each of which gets its own n(z). At most 50 bins."""
    weight: Annotated[Name | None, Optional] = None
    """For a redshift: the column of each object's weight in n(z) and in the expected errors."""
    densities: bool = False
    """For a redshift: write each object's p(z) too, as a qp ensemble."""

    @model_validator(mode="after")
    def _bins_rise(self) -> Self:
        if len(self.bins) == 1 or not all(low < high for low, high in pairwise(self.bins)):
            raise ValueError("`bins` takes two or more edges that rise, such as [0.2, 0.5, 0.9].")
        return self


class ModelEntry(Section):
    """A model: `models.<name>`"""

    model_config = ConfigDict(extra="allow")

    scale: Annotated[list[Scale], BeforeValidator(_listed, Scale | list[Scale])] | None = None
    """`none`, `standard`, `whiten`, `straight`, `robust` or `augment`, fitted inside each fold. May be a list."""
    thin: Annotated[list[bool], BeforeValidator(_listed, bool | list[bool])] | None = None
    """Fit a classifier on all doubtful rows and a weighted sample of the obvious ones."""
    model: str | None = None
    """The model's name or import path, when this entry has a name of your own."""
    n_features: Counts | None = None
    """Replaces the study's `n_features` for this model."""
    jobs: Count = 1
    """Spread the grid over this many jobs. The results are the same."""
    max_members: Count = 6
    """For `ensemble` only, the most models that it may blend."""


class SplitKeys(FileKeys):
    """What the rows and their folds depend on."""

    target: Name
    """The column of labels, or of values to fit."""
    features: Features
    """Each is the column of that name if there is one, or else an expression, such as `g-r` or `log10(Fh/Fs)`. A
    column of text is a category. At most 1,000."""
    feature_sets: dict[Name, Features] = {}
    """Rivals of `features` by name. Every model is fitted on each, with the same rows and folds, and any may win."""
    errors: dict[Name, Name] = {}
    """Each column's uncertainty, such as `{G: e_G}`. The models get it beside the features made from that column."""
    categories: Names = []
    """Features that are codes although they look like numbers."""
    task: str = "classification"
    """`classification`, `regression`, or `redshift`, which gives whole densities."""
    outlier_cut: Annotated[Annotated[float, Field(gt=0, lt=1)] | None, Optional] = None
    """An object is an outlier if (fitted - true) / (1 + true) is beyond this. By default 0.15 for a redshift, and 0.05
    for `regression`."""
    positive: Annotated[list[Cell], Field(min_length=1), BeforeValidator(_listed, Cell | list[Cell])] | None = None
    """This label, or these, against the rest. Without it every label is a class; of two classes, 1, true or else the
    rarer is positive."""
    where: str | None = None
    """A row filter, such as `r < 20 and class != 'QSO'`."""
    missing: list[Cell] | dict[Name, list[Cell]] = []
    """More values that mean "not measured", as lists by column, or as one list for all but a class target."""
    undetected: list[float] | dict[Name, list[float]] = []
    """More values that mean "looked for, and too faint", as lists by column, or as one list for all features."""
    unlabelled: Cells = []
    """Labels that mean "not known". These rows, and those with no label, are scored instead of trained on."""
    placeholders: bool = True
    """Recognise the surveys' usual placeholders, such as -9999, or 99 in a magnitude."""
    relabel: Annotated[dict[str, Cell | None], BeforeValidator(_text_keys)] = {}
    """Old label to new label, which merges classes. `null` drops the rows."""
    min_class_size: Whole = Field(0, ge=0)
    """Drop the classes with fewer usable rows than this."""
    max_per_class: Annotated[Count | None, Optional] = None
    """Fit on a random sample of at most so many rows of each class. Every row is still scored, so rates and
    probabilities are those of the whole table."""
    group: Name | None = None
    """A column, such as object or field, whose rows never straddle the split or a fold."""
    split: Split = Field(default_factory=Split)
    """How the test rows are drawn (below)."""
    cv_folds: Whole = Field(5, ge=0, le=100)
    """Folds of cross-validation on the training rows, 2 to 100. With 0 no champion is chosen."""
    cv_scheme: Literal["stratified", "consecutive"] = "stratified"
    """`stratified` (shuffled), or `consecutive` blocks of rows, as scikit-learn's plain `KFold` makes."""

    @property
    def every_set(self) -> dict[str, list[str]]:
        return {MAIN_SET: self.features} | dict(sorted(self.feature_sets.items()))

    @property
    def classifying(self) -> bool:
        return self.task == "classification"


class ChoiceKeys(Section):
    """What the champion depends on, beyond the fits."""

    select_by: str | None = None
    """`average_precision` (default), `roc_auc`, `f1` or `accuracy`; for a fitted value `rms` (default), `mae`,
    `sigma_mad`, `outlier_fraction`, `crps` or `cde_loss` (the default for a redshift)."""
    operating_point: OperatingPoint = Field(default_factory=OperatingPoint)
    """Where the threshold goes (below); by default, at the best F1. With several classes, one for each against the
    rest."""
    keep: Names = []
    """Columns copied to every table of scored objects that has them, such as names and positions."""
    simulated: bool = False
    """Label every output as simulated. Set for you when a source is `simulated`."""
    credit: str = ""
    """Whom the data comes from, for the report."""
    names: Annotated[dict[str, Name], BeforeValidator(_text_keys)] = {}
    """What the answer, the report and the axes call classes, columns and features, as in `{1: RR Lyrae, g-r: g - r
    (mag)}`. Tables keep the catalogue's own labels."""


Entries = Annotated[
    dict[str, ModelEntry], Field(min_length=1), BeforeValidator(_entries, list[str] | dict[str, ModelEntry | None])
]


class Study(Matching, ChoiceKeys, SplitKeys):
    """A study: `studies.<name>`"""

    data: Sources
    """A path, a glob, a folder, the name of an astroML loader, a source (below), or a list of these."""
    test_data: Sources | None = None
    """Test rows from other files instead of a split, in the same forms as `data`."""
    n_features: Counts | None = None
    """The number-of-colours grid, each entry meaning the first n features. By default, all of them."""
    models: Entries | None = None
    """Models by name or import path, each with its grid (below). By default, a short list that does well on most
    catalogues."""
    apply_to: dict[str, Survey] = {}
    """Catalogues to score, by name (below)."""

    @property
    def sources(self) -> list[Source]:
        return self.data + (self.test_data or [])

    @property
    def other_sources(self) -> list[Source]:
        """Of its surveys, and of all that is matched."""
        surveys = list(self.apply_to.values())
        matches = [each for side in (self, *surveys) for each in side.match.values()]
        return [source for data in [each.data for each in surveys] + [each.data for each in matches] for source in data]

    @property
    def addresses(self) -> dict[str, str]:
        return {each.identity: each.address for each in self.sources + self.other_sources if each.address}


class Config(Section):
    """The top level"""

    studies: dict[str, Study]
    """The studies by name. Each name is a folder under `results/`, a target and an MLflow experiment."""
    data_dirs: list[str] = ["../shared/data"]
    """Folders searched, by checksum, before a download. astroML's data home and `downloads/` are always searched."""

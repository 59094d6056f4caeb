"""Where a study's files live."""

from pathlib import Path

RESULTS = Path("results")
INDEX = RESULTS / "index.html"
LISTED = RESULTS / ".listed"  # made by the job that has the index and the marks brought up to date
CACHE = Path(".snakemake/skysieve")
RULES = "all fetch download match split fit evaluate plot report apply join track mark_results".split()  # noqa: SIM905
LABELLED = "_labelled"  # in place of a survey's name, which cannot start so
LEADERS = "leaders.json"  # in a fit job's folder
FORMAT_VERSION = 3  # of summary.json and the saved model


PACKAGE = Path(__file__).resolve().parents[1]
# The folder with the Snakefile: inside the package when installed from a wheel, else the checkout.
WORKFLOW = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parents[1]


def account_of(table: Path) -> Path:
    """The counts that go with a scored table."""
    return table.with_name(f"{table.name}.json")


def candidates_of(table: Path) -> Path:
    return table.with_suffix(".candidates.csv")


def follow_up_of(table: Path) -> Path:
    return table.with_suffix(".follow_up.csv")


def nz_of(table: Path) -> Path:
    return table.with_suffix(".nz.csv")


def densities_of(table: Path) -> Path:
    return table.with_suffix(".qp.hdf5")


def beside(table: Path) -> list[Path]:
    """Every file that may go with a scored table."""
    return [make(table) for make in (candidates_of, follow_up_of, nz_of, densities_of, account_of)]


def journal_of(record: Path) -> Path:
    return record.with_suffix(".journal")


class Folder:
    """results/<study>. The rules make one for the name "{study}", so both sides agree on every path."""

    def __init__(self, study: str) -> None:
        self.root = RESULTS / study
        self.work = self.root / "work"
        self.fetched = self.work / "fetch"
        self.dataset = self.work / "split"
        self.evaluation = self.work / "evaluate"
        self.unlabelled_pieces = self.evaluation / "unlabelled"
        self.out_of_fold = self.evaluation / "out_of_fold.npy"
        self.made_by = self.evaluation / "made_by.json"  # the keys that the model depends on
        self.plotted = self.work / "plot"
        self.captions = self.plotted / "captions.json"
        self.tracked = self.work / "tracked.json"
        self.leaderboard = self.root / "leaderboard.csv"
        self.summary = self.root / "summary.json"
        self.labelled = self.root / "labelled.parquet"
        self.model = self.root / "model"
        self.figures = self.root / "figures"
        self.report = self.root / "report.html"
        self.scored = self.root / "scored"
        self.out_of_date = self.root / "OUT_OF_DATE.txt"
        self.given = self.root / "given"  # what `skysieve.run` was given
        self.origin = self.work / "config.txt"
        # What users get from each rule. See delivery.py.
        self.results = {
            "evaluate": (self.leaderboard, self.summary, self.labelled, self.model),
            "plot": (self.figures,),
            "report": (self.report,),
        }

    @classmethod
    def at(cls, root: Path) -> Folder:
        """Wherever it lies."""
        return cls(str(root.resolve()))  # joined to an absolute path, RESULTS drops out

    def draft(self, result: Path) -> Path:
        """Where a result is made, and where later stages read it."""
        return self.work / next(rule for rule, paths in self.results.items() if result in paths) / result.name

    def record(self, rule: str, part: str = "") -> Path:
        return self.work / "done" / (f"{rule}-{part}.json" if part else f"{rule}.json")

    def packs(self, survey: str) -> Path:
        return self.work / "apply" / survey

    def downloaded(self, side: str) -> Path:
        return self.work / "download" / side

    def matched(self, side: str) -> Path:
        return self.work / "match" / side

    def details(self, survey: str) -> Path:
        """What the report draws a survey from."""
        return self.work / "apply" / f"{survey}.details.json"

    def fit(self, part: str) -> Path:
        return self.work / "fit" / part

    def log(self, rule: str, part: str = "") -> Path:
        return self.root / "logs" / self.record(rule, part).with_suffix(".log").name

"""A finished study in Python: the champion, with its answer, tables and figures."""

from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from skysieve.api import Model, as_frame
from skysieve.champion.stored import data_of, read_champion
from skysieve.core.errors import SieveError
from skysieve.core.files import read_json
from skysieve.core.layout import Folder


@dataclass
class Picture:
    """Shows itself in Jupyter."""

    caption: str
    pdf: Path
    png: bytes = field(repr=False)

    def _repr_png_(self) -> bytes:
        return self.png


class Result(Model):
    """It is all read now, so a later run of the same study does not change it."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.report = folder.root.resolve(), folder.report.resolve()
        self.summary: dict[str, Any] = read_json(folder.summary)
        self.answer: str = self.summary["answer"]
        self.leaderboard = pd.read_csv(folder.leaderboard)
        self.labelled = as_frame(pq.read_table(folder.labelled))
        stems = {folder.figures.resolve() / name: caption for name, caption in read_json(folder.captions).items()}
        self.figures = {
            stem.name: Picture(caption, Path(f"{stem}.pdf"), Path(f"{stem}.png").read_bytes())
            for stem, caption in stems.items()
        }
        if self.summary["champion"]:
            super().__init__(read_champion(data_of(folder.model)))

    def __getattr__(self, name: str) -> Any:
        if name == "_champion" and "summary" in vars(self):
            raise SieveError("With `cv_folds=0` no champion is chosen, so there is nothing to predict with.")
        raise AttributeError(f"'Result' object has no attribute '{name}'")

    def __repr__(self) -> str:
        return "\n".join([self.answer, *(f"Note: {each}" for each in self.summary["warnings"])])

    def _repr_html_(self) -> str:
        lines = [*repr(self).splitlines(), f"The report is {self.report}. Figures: {', '.join(self.figures)}."]
        # Jupyter would set the text between two dollar signs as mathematics.
        paragraphs = "".join(f"<p>{escape(line)}</p>" for line in lines)
        return f'<div class="tex2jax_ignore mathjax_ignore">{paragraphs}</div>'

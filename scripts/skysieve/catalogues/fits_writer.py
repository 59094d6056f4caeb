"""Write scored batches as a FITS table."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from skysieve.catalogues.cells import is_text
from skysieve.catalogues.described_writers import About
from skysieve.catalogues.source import BATCH_ROWS
from skysieve.core.errors import SieveError

SIGNED_MOST = 2**63 - 1


@dataclass
class _Seen:
    """What the header must know of a column before its first row."""

    width: int = 1
    nulls: bool = False
    beyond_signed: bool = False

    def add(self, column: pa.Array) -> None:
        self.nulls |= column.null_count > 0
        if is_text(column):
            self.width = max(self.width, pc.max(pc.binary_length(column)).as_py() or 0)
        elif column.type == pa.uint64():
            self.beyond_signed |= (pc.max(column).as_py() or 0) > SIGNED_MOST


def _form(field: pa.Field, seen: _Seen) -> tuple[dict[str, Any], Callable[[Any], Any]]:
    """The column's FITS description, and the function that gives its stored values."""
    if is_text(field) or pa.types.is_null(field.type):
        return {"format": f"{seen.width}A"}, lambda c: c.cast(pa.binary()).fill_null(b"").to_numpy(False).astype("S")
    if pa.types.is_boolean(field.type):
        return {"format": "L"}, lambda c: pc.if_else(c, ord("T"), ord("F")).fill_null(0).to_numpy()
    if seen.beyond_signed:
        described = {"format": "K", "bzero": 2**63, "null": SIGNED_MOST if seen.nulls else None}
        top = pa.scalar(2**64 - 1, pa.uint64())
        return described, lambda c: (c.fill_null(top).to_numpy() ^ np.uint64(2**63)).view(np.int64)
    if pa.types.is_integer(field.type):
        described = {"format": "K", "null": -(2**63) if seen.nulls else None}
        return described, lambda c: c.cast(pa.int64()).fill_null(-(2**63)).to_numpy()
    if pa.types.is_floating(field.type):
        return {"format": "D" if field.type == pa.float64() else "E"}, lambda c: c.to_numpy(False)
    raise SieveError(f"FITS cannot hold the {field.type} column '{field.name}'. Use `format: parquet`.")


def _mask_comments(names: list[str]) -> list[str]:
    """The header comments by which astropy knows `a.mask` for the mask of `a`. It writes them itself."""
    from astropy.io import fits
    from astropy.table import MaskedColumn, Table

    sample = Table({name: MaskedColumn([True], mask=[True]) for name in names})
    sample.write(stream := io.BytesIO(), format="fits", serialize_method="data_mask")
    return list(fits.HDUList.fromstring(stream.getvalue())[1].header["COMMENT"])


def check_names(names: list[str]) -> None:
    if odd := [name for name in names if not name.isascii() or len(name) > 63]:
        raise SieveError(f"FITS cannot hold a column named '{odd[0]}'. Use `format: parquet`.")


def _in_ascii(value: Any) -> Any:
    return value.encode("unicode_escape").decode() if isinstance(value, str) else value


def parquet_to_fits(staged: Path, path: Path, about: About) -> None:
    from astropy.io import fits

    file = pq.ParquetFile(staged, pre_buffer=False)
    schema = file.schema_arrow
    check_names(schema.names)
    seen = {name: _Seen() for name in schema.names}
    for batch in file.iter_batches(BATCH_ROWS):
        for name, column in zip(schema.names, batch.columns, strict=True):
            seen[name].add(column)
    columns = {field.name: (field.name, *_form(field, seen[field.name])) for field in schema}
    # The nulls follow the standard. astropy sees those of logical and unsigned columns only in a mask beside them.
    hidden = [
        name for name, form, _ in columns.values() if seen[name].nulls and (form["format"] == "L" or "bzero" in form)
    ]
    for name in hidden:
        columns[f"{name}.mask"] = name, {"format": "L"}, lambda c: np.where(c.is_null(), ord("T"), ord("F"))
    hdu = fits.BinTableHDU.from_columns(
        [fits.Column(title, unit=_in_ascii(about.units.get(title)), **form) for title, (_, form, _) in columns.items()]
    )
    hdu.header.update({key: _in_ascii(value) for key, value in about.facts.items()})
    hdu.header["NAXIS2"] = file.metadata.num_rows
    for comment in _mask_comments(hidden) if hidden else ():
        hdu.header.add_comment(comment)
    with path.open("wb") as stream:
        stream.write((fits.PrimaryHDU().header.tostring() + hdu.header.tostring()).encode())
        for batch in file.iter_batches(BATCH_ROWS):
            records = np.empty(len(batch), hdu.columns.dtype.newbyteorder(">"))
            for title, (name, _, stored) in columns.items():
                records[title] = stored(batch[name])
            stream.write(records.tobytes())
        stream.write(bytes(-stream.tell() % 2880))

"""
FITS tables, streamed. astropy reads the headers. It would hold a whole column in memory, and it misreads the
nulls of logical columns, of standard unsigned ones and of ASCII tables, so the cells are read here.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skysieve.catalogues import cells
from skysieve.catalogues.records import blocks_of_records, scalar_columns, to_arrow
from skysieve.catalogues.source import Batch, Source, is_packed, open_bytes
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError


def _unsigned(raw: Array, null: int | None) -> pa.Array:
    kind, offset = np.dtype(f"u{raw.itemsize}"), 2 ** (8 * raw.itemsize - 1)
    values = raw.astype(kind) + kind.type(offset)
    if null is None:
        return to_arrow(values)
    # The standard's TNULL is a stored value, and astropy's a true one. Nobody puts a null in the middle of the
    # range, so it is the reading that does not.
    stored = null < 0 or offset * 0.99 <= null < offset
    return to_arrow(values, (raw if stored else values) == null)


def _binary_cells(raw: Array, column: Any) -> pa.Array:
    """Stored values, with TNULL, TSCAL and TZERO applied."""
    if column.format.endswith("L"):
        return to_arrow(raw == ord("T"), raw == 0)
    null = column.null if raw.dtype.kind in "iu" and column.null not in (None, "") else None
    scale, zero = column.bscale or 1, column.bzero or 0
    if scale == 1 and raw.dtype.kind == "i" and zero == 2 ** (8 * raw.itemsize - 1):
        return _unsigned(raw, null)
    mask = None if null is None else raw == null
    if raw.dtype.kind == "f":
        raw = raw.astype(raw.dtype.newbyteorder("="))
        mask = gaps if (gaps := np.isnan(raw)).any() else None
    return to_arrow(raw if (scale, zero) == (1, 0) else raw.astype(float) * scale + zero, mask)


def _ascii_cells(raw: Array, column: Any) -> pa.Array:
    text = pc.utf8_trim_whitespace(to_arrow(raw))
    if column.null is not None:
        text = pc.if_else(pc.equal(text, str(column.null).strip()), None, text)
    if column.format.startswith("A"):
        return text
    values, words = cells.numbers(text)
    if words is not None:
        raise ValueError(f"column '{column.name}' has the text {text[int(words.argmax())].as_py()!r}")
    scale, zero = column.bscale or 1, column.bzero or 0
    if column.format.startswith("I") and (scale, zero) == (1, 0):
        return pc.utf8_ltrim(pc.if_else(np.isnan(values), None, text), "+").cast(pa.int64())
    return pa.array(values * scale + zero, mask=np.isnan(values))


def _layout(hdu: Any) -> np.dtype:
    if hdu.header["XTENSION"] != "TABLE":
        return hdu.columns.dtype.newbyteorder(">")
    fields = {each.name: (f"S{each.format.width}", each.start - 1) for each in hdu.columns}
    formats, offsets = zip(*fields.values(), strict=True)
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": hdu.header["NAXIS1"]})


def _table(path: Path, hdu: Any) -> Source:
    described, dtype = {column.name: column for column in hdu.columns}, _layout(hdu)
    rows, offset = hdu.header["NAXIS2"], hdu.fileinfo()["datLoc"]
    convert = _ascii_cells if hdu.header["XTENSION"] == "TABLE" else _binary_cells
    # Variable-length and bit arrays are no features, and are not offered.
    columns = {
        name: place for name, place in scalar_columns(dtype).items() if not set("PQX") & set(described[place[0]].format)
    }

    def read(names: Sequence[str]) -> Iterator[Batch]:
        places = {name: columns[name] for name in names}
        for block in blocks_of_records(path, offset, dtype, rows):
            yield {name: convert(block[field][at], described[field]) for name, (field, at) in places.items()}

    units = {name: described[field].unit for name, (field, _) in columns.items() if described[field].unit}
    coordinates = {name for name, (field, _) in columns.items() if described[field].coord_type}
    cards = {field: hdu.header.get(f"TUCD{number}") for number, field in enumerate(described, 1)}
    ucds = {name: str(cards[field]) for name, (field, _) in columns.items() if cards[field]}
    return Source(path, list(columns), read, rows, units=units, ucds=ucds, coordinates=coordinates, title=hdu.name)


def _refuse_broken_end(path: Path, last: Any) -> None:
    """astropy passes over a header that is cut short, and the tables before it would pass for the whole."""
    with open_bytes(path) as stream:
        stream.seek(last["datLoc"] + last["datSpan"])
        if stream.read(8) == b"XTENSION":
            raise ValueError("its last header is not whole")


def open_fits(path: Path) -> list[Source]:
    from astropy.io import fits

    with open_bytes(path) as stream, fits.open(path if path.suffix.lower() != ".zip" else stream) as hdus:
        # A SExtractor LDAC file has a table before each chip that only holds the image's header.
        kinds = fits.BinTableHDU | fits.TableHDU
        tables = [_table(path, hdu) for hdu in hdus if isinstance(hdu, kinds) and hdu.name != "LDAC_IMHEAD"]
        if not is_packed(path):  # unpacking notices a cut by itself
            _refuse_broken_end(path, hdus[-1].fileinfo())
    if not tables:
        raise SieveError(f"{path} is a FITS file with no table in it.")
    return tables

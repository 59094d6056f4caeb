"""Write scored batches as ECSV or as a VOTable. astropy's writers need the whole table at once."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, tostring

import pyarrow as pa
import pyarrow.compute as pc
import yaml
from pyarrow import csv

from skysieve.core.errors import SieveError

VOTABLE_TYPES = {"bool": "boolean", "float32": "float", "float64": "double", "string": "unicodeChar"}
NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f]"


@dataclass
class About:
    """What a header says of a scored table."""

    units: dict[str, str] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)  # under names that FITS can hold


def _kind(column: pa.Field, form: str) -> str:
    """Neither STILTS nor the VOTable standard has unsigned 64-bit numbers, so those are written as text."""
    kind = column.type
    if kind.num_fields or pa.types.is_binary(kind):
        raise SieveError(f"{form} output cannot hold the {kind} column '{column.name}'. Use `format: parquet`.")
    if pa.types.is_floating(kind):
        return "float64" if kind == pa.float64() else "float32"
    return "bool" if kind == pa.bool_() else "int64" if pa.types.is_integer(kind) and kind != pa.uint64() else "string"


def _cells(column: Any, kind: str, truths: tuple[str, str]) -> Any:
    if kind == "bool":
        return pc.if_else(column, *truths)
    text = column.cast(pa.string())
    return pc.if_else(pc.is_nan(column), None, text) if kind.startswith("float") else text


def write_ecsv(tables: Iterator[pa.Table], path: Path, about: About) -> None:
    first = next(tables)
    kinds = {each.name: _kind(each, "ECSV") for each in first.schema}
    units = {name: {"unit": unit} for name, unit in about.units.items()}
    described = [{"name": name, **units.get(name, {}), "datatype": kind} for name, kind in kinds.items()]
    header = {"delimiter": ",", "datatype": described, "meta": about.facts}
    lines = ["%ECSV 1.0", "---", *yaml.safe_dump(header, sort_keys=False, default_flow_style=None).splitlines()]
    with path.open("wb") as stream:
        stream.write("".join(f"# {line}\n" for line in lines).encode())
        for index, table in enumerate(chain([first], tables)):
            for name in (each for each in kinds if kinds[each] == "bool"):
                flags = _cells(table[name], "bool", ("True", "False"))
                table = table.set_column(table.column_names.index(name), name, flags)
            csv.write_csv(table, stream, csv.WriteOptions(include_header=index == 0))


def _escaped(text: Any) -> Any:
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        text = pc.replace_substring(text, character, entity)
    return pc.replace_substring_regex(text, NOT_IN_XML, "\ufffd")


def _element(tag: str, **attributes: Any) -> str:
    return tostring(Element(tag, {key: str(value) for key, value in attributes.items() if value}), "unicode") + "\n"


def write_votable(tables: Iterator[pa.Table], path: Path, about: About) -> None:
    """An empty cell is a null."""
    first = next(tables)
    kinds = {each.name: _kind(each, "VOTable") for each in first.schema}
    with path.open("w", encoding="utf-8") as stream:
        stream.write('<?xml version="1.0" encoding="utf-8"?>\n')
        stream.write('<VOTABLE version="1.4" xmlns="http://www.ivoa.net/xml/VOTable/v1.3">\n<RESOURCE>\n<TABLE>\n')
        for name, value in about.facts.items():
            is_text = isinstance(value, str)
            shape = {"datatype": "unicodeChar", "arraysize": "*"} if is_text else {"datatype": "double"}
            stream.write(_element("PARAM", name=name, value=str(value), **shape))
        for name, kind in kinds.items():
            shape = {"datatype": VOTABLE_TYPES.get(kind, "long"), "arraysize": "*" * (kind == "string")}
            stream.write(_element("FIELD", name=name, unit=about.units.get(name), **shape))
        stream.write("<DATA><TABLEDATA>\n")
        for table in chain([first], tables):
            cells = [_cells(table[name], kind, ("T", "F")).fill_null("") for name, kind in kinds.items()]
            cells = [
                _escaped(each) if kind == "string" else each for each, kind in zip(cells, kinds.values(), strict=True)
            ]
            rows = pc.binary_join_element_wise(*cells, "</TD><TD>").to_pylist()
            stream.writelines(f"<TR><TD>{row}</TD></TR>\n" for row in rows)
        stream.write("</TABLEDATA></DATA>\n</TABLE>\n</RESOURCE>\n</VOTABLE>\n")

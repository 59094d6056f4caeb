"""Open a study's files, with the columns that their folders and their counterparts add."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from skysieve.catalogues.added import with_keys
from skysieve.catalogues.counterparts import counterparts_in
from skysieve.catalogues.formats import tables_in
from skysieve.catalogues.source import Batch, Source
from skysieve.catalogues.tables import Needs, choose, having, under_names
from skysieve.catalogues.units import declared_units
from skysieve.config.specs import CatalogueFile
from skysieve.core.errors import SieveError


def open_file(file: CatalogueFile, columns: Sequence[str] | None = None, needs: Needs = bool) -> Source:
    tables = [with_keys(each, file.keys) for each in tables_in(file.path, columns)]
    if not file.matched:
        return choose(tables, file.table, needs)
    counterparts = counterparts_in(file.matched)
    needs(source := counterparts.joined(choose(tables, file.table, having(counterparts.needed)), file))
    return source


def open_files(files: Sequence[CatalogueFile], columns: Sequence[str] | None = None, needs: Needs = bool) -> Source:
    """As one table, under the first one's names. Each is opened only when its turn comes."""
    first = open_file(files[0], columns, needs)
    units = declared_units(first, {})

    def read(names: Sequence[str]) -> Iterator[Batch]:
        yield from first.batches(names)
        for other in (open_file(file, columns, having(names)) for file in files[1:]):
            own = declared_units(other, {})
            odd = [name for name in names if name in units and own.get(other.column(name), units[name]) != units[name]]
            if odd or other.typed != first.typed:
                what = f"give '{odd[0]}' different units" if odd else "are not both text, or both binary"
                raise SieveError(f"{first.path} and {other.path} {what}, so they cannot be read as one table.")
            yield from under_names(other, names)

    return replace(first, read=read, rows=None) if files[1:] else first

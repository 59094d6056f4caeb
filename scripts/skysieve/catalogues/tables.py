"""A FITS, VOTable or HDF5 file may hold several tables. Those with the same columns are one catalogue."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from skysieve.catalogues.source import Batch, Source
from skysieve.core.errors import NoColumn, SieveError, listing

Needs = Callable[[Source], object]  # raises NoColumn for a table that will not do


def having(names: Sequence[str]) -> Needs:
    return lambda table: list(map(table.column, names))


def under_names(source: Source, names: Sequence[str]) -> Iterator[Batch]:
    """Its own may be in another letter case."""
    own = {name: source.column(name) for name in names}
    return ({name: batch[own[name]] for name in names} for batch in source.batches(list(own.values())))


def end_to_end(parts: list[Source]) -> Source:
    def read(names: Sequence[str]) -> Iterator[Batch]:
        return (batch for part in parts for batch in under_names(part, names))

    return replace(parts[0], read=read, rows=sum(part.rows or 0 for part in parts)) if parts[1:] else parts[0]


def _described(tables: list[Source]) -> list[str]:
    return [f"{number} ({each.title})" if each.title else str(number) for number, each in enumerate(tables, 1)]


def _named(tables: list[Source], wanted: str | int) -> list[Source]:
    numbered = enumerate(tables, 1)
    name = str(wanted).casefold().strip("/")
    found = [each for number, each in numbered if name in (str(number), each.title.casefold())]
    if not found:
        raise SieveError(f"{tables[0].path} has no table '{wanted}'. It has: {listing(_described(tables))}.")
    return found


def choose(tables: list[Source], wanted: str | int | None, needs: Needs) -> Source:
    alike: dict[frozenset[tuple[str, str | None]], list[Source]] = {}
    for table in tables if wanted is None else _named(tables, wanted):
        alike.setdefault(frozenset((name.casefold(), table.units.get(name)) for name in table.names), []).append(table)
    able, faults = [], []
    for parts in sorted(alike.values(), key=lambda parts: -len(parts[0].names)):
        try:
            needs(parts[0])
            able.append(parts)
        except NoColumn as fault:
            faults.append(fault)
    if not able:
        raise faults[0]  # of the widest table, which is the likeliest to be the catalogue
    if len(able) > 1:
        path = tables[0].path
        rivals = [name for name, each in zip(_described(tables), tables, strict=True) if any(each in p for p in able)]
        raise SieveError(
            f"{path} has several unlike tables with these columns: {listing(rivals)}. Choose one by its name or "
            f"number, as in `data: {{path: {path}, table: {tables.index(able[0][0]) + 1}}}` (for init, --table)."
        )
    return end_to_end(able[0])

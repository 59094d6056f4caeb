"""The table that `init` looks at: its files end to end, with the columns of any catalogues to match."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from skysieve.catalogues.folders import files_of
from skysieve.catalogues.match_wording import match_line, match_notes
from skysieve.catalogues.opening import open_file, open_files
from skysieve.catalogues.source import Source
from skysieve.catalogues.tables import end_to_end, having
from skysieve.config.keys import FileKeys, Match, MatchKeys
from skysieve.config.mistakes import checked
from skysieve.config.specs import OtherCatalogue
from skysieve.starter.naming import plain_name


def match_entries(paths: Sequence[Path], radius: float, key: str | None) -> dict[str, dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = {}
    for path in paths:
        name = re.sub(r"^(?=\d|$)", "cat_", plain_name(path))  # it starts the names of columns in expressions
        while name in entries:
            name += "2"
        entries[name] = {"data": str(path)} | ({"key": key} if key else {"radius": radius})
    return entries


def open_joined(
    path: Path, table: str | None, columns: list[str] | None, target: str, match: dict[str, dict[str, Any]]
) -> tuple[Source, list[str]]:
    """With what there is to say of the matches."""
    files = files_of(str(path), table)
    if not match:
        return open_files(files, columns, having([target])), []
    from skysieve.catalogues.matching import find_counterparts

    keys = {name: checked(Match, each).model_dump(include=set(MatchKeys.model_fields)) for name, each in match.items()}
    others = [OtherCatalogue(**keys[name], name=name, files=files_of(each["data"])) for name, each in match.items()]
    found = find_counterparts(files, FileKeys(columns=columns), None, others, False)
    source = end_to_end([found.joined(open_file(file, columns, having(found.needed)), file) for file in files])
    return source, [line for each in found.accounts for line in (match_line(each), *match_notes(each))]

"""Tell positions by their usual names."""

import re
from collections.abc import Sequence

FRAME = r"(j?(1950|2000)|icrs|deg|rad|obj)?"
WHOSE = "(psf|obj|src|mean|plug|fiber|target|coord)"
RA = rf"(ra|ascension){FRAME}|alpha(win|psf|peak)?[jb]?(1950|2000)|{WHOSE}ra"
DEC = rf"(dec?|decl|declination){FRAME}|delta(win|psf|peak)?[jb]?(1950|2000)|{WHOSE}dec"
LONGITUDE, LATITUDE = rf"([ge]?lon|g?long|longitude){FRAME}", rf"([ge]?lat|latitude){FRAME}"
NO_POSITION = r"(?i).*(pm|mu_|err|sig|unc|corr?($|_)|off|sep)|e_"  # motions and errors along one


def words_of(name: str) -> list[str]:
    return re.findall(r"[a-z]+\d*|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def is_named(name: str, pattern: str) -> bool:
    words = words_of(name)
    return not re.match(NO_POSITION, name) and any(re.fullmatch(pattern, word) for word in (*words, "".join(words)))


def find_position(names: Sequence[str]) -> tuple[str, str] | None:
    for patterns in ((RA, DEC), (f"{LONGITUDE}|l", f"{LATITUDE}|b")):
        across, up = ([name for name in names if is_named(name, pattern)] for pattern in patterns)
        if across and up:
            return across[0], up[0]
    return None

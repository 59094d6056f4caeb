"""Find a file by its checksum, or download it."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from skysieve.errors import SieveError, redact
from skysieve.files import sha256

DOWNLOADS = Path("downloads")
TIMEOUT = 8  # seconds of silence
PAUSES = (0.3, 1.0)  # between tries

T = TypeVar("T")


def with_retries(attempt: Callable[[], T]) -> T:
    """Try again after a broken or altered transfer, but not after a refusal or a host that is silent."""
    for pause in PAUSES:
        try:
            return attempt()
        except Exception as error:
            status = getattr(getattr(error, "response", None), "status_code", getattr(error, "code", None))
            if status in (401, 403, 404, 410) or "ConnectTimeout" in type(error).__name__:
                raise
            time.sleep(pause)
    return attempt()


def saved_files(name: str, folders: Sequence[Path]) -> Iterator[Path]:
    """Files of that name first, then the rest: a copy may have been renamed."""
    files = [file for folder in (*folders, DOWNLOADS) for file in sorted(folder.glob("*")) if file.is_file()]
    yield from sorted(files, key=lambda file: file.name != name)


def file_name(url: str) -> str:
    return Path(unquote(urlsplit(url).path)).name or "download"


def unavailable(name: str, reason: object, folders: Sequence[Path]) -> SieveError:
    places = " or ".join(str(folder) for folder in (*folders, DOWNLOADS))
    return SieveError(
        redact(
            f"No good copy of {name} was found, and it could not be downloaded: {reason}\n"
            f"Put {name} in {places}, and run again. The `demo` study works offline."
        )
    )


def obtain(url: str, digest: str, folders: Sequence[Path]) -> Path:
    name, digest = file_name(url), digest.lower()
    if saved := next((file for file in saved_files(name, folders) if sha256(file) == digest), None):
        return saved
    import pooch

    pooch.get_logger().setLevel("ERROR")  # it would log the address, credentials and all
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT, chunk_size=2**16)
    target = f"{digest[:8]}-{name}"
    try:
        with_retries(lambda: pooch.retrieve(url, f"sha256:{digest}", target, DOWNLOADS, downloader=downloader))
    except ValueError as error:
        raise unavailable(name, f"what {url} sent does not have the sha256 {digest}.", folders) from error
    except OSError as error:
        raise unavailable(name, f"{url} failed ({type(error).__name__}: {error}).", folders) from error
    return DOWNLOADS / target

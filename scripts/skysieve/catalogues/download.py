"""Find a file by its checksum, or download it."""

import gzip
import shutil
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from skysieve.core.errors import SieveError, redact
from skysieve.core.files import replacing, sha256

DOWNLOADS = Path("downloads")
TIMEOUT = 8  # seconds of silence
PAUSES = (0.3, 1.0)  # between tries


def with_retries[T](attempt: Callable[[], T]) -> T:
    """Try again after a broken or altered transfer, but not after a refusal or a host that is silent."""
    for pause in PAUSES:
        try:
            return attempt()
        except Exception as error:
            status = getattr(getattr(error, "response", None), "status_code", getattr(error, "code", None))
            if (
                isinstance(error, SieveError)
                or status in (401, 403, 404, 410)
                or "ConnectTimeout" in type(error).__name__
            ):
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


def _download(digest: str, url: str, target: str, _: object) -> None:
    """
    A server may call a .gz file "Content-Encoding: gzip", and may truly pack a plain one on the way. HTTP does not
    tell the two apart, and pooch would unpack both. The checksum tells.
    """
    import requests
    from tqdm import tqdm

    with requests.get(url, stream=True, timeout=TIMEOUT, headers={"Accept-Encoding": "identity"}) as response:
        response.raise_for_status()
        size = int(response.headers.get("Content-Length", 0)) or None
        with open(target, "wb") as file, tqdm.wrapattr(file, "write", size) as counted:
            shutil.copyfileobj(response.raw, counted)
    if "gzip" in response.headers.get("Content-Encoding", "") and sha256(Path(target)) != digest:
        with replacing(Path(target)) as unpacked, gzip.open(target) as packed, unpacked.open("wb") as file:
            shutil.copyfileobj(packed, file)


def obtain(url: str, digest: str, folders: Sequence[Path]) -> Path:
    name, digest = file_name(url), digest.lower()
    if saved := next((file for file in saved_files(name, folders) if sha256(file) == digest), None):
        return saved
    import pooch
    from urllib3.exceptions import HTTPError

    pooch.get_logger().setLevel("ERROR")  # it would log the address, credentials and all
    target, downloader = f"{digest[:8]}-{name}", partial(_download, digest)
    try:
        with_retries(lambda: pooch.retrieve(url, f"sha256:{digest}", target, DOWNLOADS, downloader=downloader))
    except ValueError as error:
        raise unavailable(name, f"what {url} sent does not have the sha256 {digest}.", folders) from error
    except (OSError, EOFError, zlib.error, HTTPError) as error:
        raise unavailable(name, f"{url} failed ({type(error).__name__}: {error}).", folders) from error
    return DOWNLOADS / target

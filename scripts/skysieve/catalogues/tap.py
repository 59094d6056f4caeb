"""Ask an archive through TAP, once. The answer is kept in downloads/, with its digest, query and date."""

import html
import os
import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from skysieve.catalogues import download
from skysieve.config.keys import Source
from skysieve.core.errors import SieveError, redact
from skysieve.core.files import read_json, replacing, sha256, text_digest, write_json
from skysieve.core.layout import CACHE, account_of

SILENCE = 60  # seconds, of one request
LONGEST_PAUSE = 10
ALL_ROWS = 2**31 - 1  # a server lowers this to its hard limit. Its default limit is often far smaller.
FINISHED = ("COMPLETED", "ERROR", "ABORTED", "ARCHIVED")


def answer_of(source: Source) -> Path:
    """Where it is kept. Credentials have no part in the name."""
    return download.DOWNLOADS / f"tap-{text_digest([redact(str(source.tap)).rstrip('/'), source.query])}.vot"


def _session(address: str, source: Source) -> Any:
    """It gives credentials to the archive's own host alone: a result may be served from another."""
    import requests

    url, token = urlsplit(address), os.environ.get(source.token_from or "")
    if source.token_from and not token:
        raise SieveError(f"`token_from` names the environment variable {source.token_from}, which is not set.")

    class Session(requests.Session):
        def request(self, *arguments: Any, **options: Any) -> Any:
            options["timeout"] = min(SILENCE, source.timeout)
            if urlsplit(arguments[1])[:2] == urlsplit(redact(address))[:2]:
                options |= {"params": url.query} if url.query else {}
                options |= {"auth": (unquote(url.username), unquote(url.password or ""))} if url.username else {}
                options |= {"headers": {"Authorization": f"Bearer {token}"}} if token else {}
            response = super().request(*arguments, **options)
            if response.status_code >= 400:  # pyvo would drop most of what the server said
                raise requests.HTTPError(f"{response.status_code} {_words(response.text)}", response=response)
            return response

    return Session()


def _words(page: str) -> str:
    return " ".join(html.unescape(re.sub(r"(?s)<(style|script).*?</\1>|</?[A-Za-z?!][^>]*>", " ", page)).split())[:1500]


def _tried(step: Any) -> Any:
    from pyvo.dal import DALServiceError

    def plainly() -> Any:
        try:
            return step()
        except DALServiceError as error:
            raise error.cause or error from None

    return download.with_retries(plainly)


def _wait(job: Any, source: Source, session: Any) -> None:
    """pyvo's own wait shows no progress, and gives up on a job that is held or suspended."""
    from tqdm import tqdm

    start, pause = time.monotonic(), 0.1
    with tqdm(bar_format="{desc} {elapsed}", leave=False) as progress:
        while (phase := _tried(lambda: job.phase)) not in FINISHED:
            if time.monotonic() - start > source.timeout:
                raise SieveError(f"it was still {phase} after {source.timeout:g} s. Raise `timeout`, or ask for less.")
            progress.set_description_str(f"{urlsplit(job.url).hostname}: {phase.lower()}")
            time.sleep(pause := min(1.3 * pause, LONGEST_PAUSE, source.timeout))
    if phase != "COMPLETED":
        summary = _tried(lambda: job.job.errorsummary)
        said = summary and summary.message and summary.message.content
        if phase == "ERROR" and (not said or summary.has_detail):
            with suppress(OSError):
                said = _words(session.get(f"{job.url}/error").text) or said
        raise SieveError(f"it ended as {phase}. The server said: {said or 'nothing'}")


def _save(job: Any, session: Any, path: Path) -> int:
    """Returns the number of rows. Reading it refuses an error, an overflow and half a file."""
    from tqdm import tqdm

    from skysieve.catalogues.described import open_votable

    if not job.result_uri:
        raise SieveError("it was completed with no result.")
    with (
        session.get(job.result_uri, stream=True) as response,
        path.open("wb") as file,
        tqdm.wrapattr(file, "write", leave=False) as counted,
    ):
        for block in response.iter_content(2**20):
            counted.write(block)
    try:
        return open_votable(path)[0].rows or 0
    except ValueError as error:  # which is tried again
        raise ValueError(f"its answer cannot be read as a VOTable ({error}).") from None


def _ask(address: str, source: Source, path: Path) -> int:
    import pyvo

    session, limit = _session(address, source), None
    service = pyvo.dal.TAPService(redact(address).rstrip("/"), session=session)
    with suppress(Exception):  # not every server declares one
        limit = service.hardlimit
    job = _tried(lambda: service.submit_job(source.query, maxrec=limit or ALL_ROWS))
    try:
        _tried(job.run)
        _wait(job, source, session)
        if (rows := _tried(lambda: _save(job, session, path))) == limit:  # some servers do not say so
            raise SieveError(f"its {rows:,} rows are the server's row limit, so more may be missing. Ask in parts.")
        return rows
    finally:
        with suppress(Exception):  # which also ends a job that is still running
            job.delete()


def _keep(address: str, source: Source, path: Path) -> None:
    with replacing(path) as partial:
        try:
            rows = _ask(address, source, partial)
        except Exception as error:
            said = str(error).replace(str(partial), "its answer")
            raise SieveError(redact(f"The query to {address} failed: {said}")) from None
        date = datetime.now(UTC).isoformat(timespec="seconds")
        facts = {"tap": redact(address), "query": source.query, "date": date, "rows": rows}
        write_json(account_of(path), facts | {"sha256": sha256(partial)}, indent=1)


def obtain(source: Source, address: str) -> tuple[Path, dict[str, Any]]:
    """The answer, and the note beside it. `address` has the credentials."""
    from filelock import FileLock

    path, note = answer_of(source), account_of(answer_of(source))
    with FileLock(CACHE / f"{path.stem}.lock"):  # two jobs may want the same answer
        if not (path.exists() and note.exists() and read_json(note)["sha256"] == sha256(path)):
            _keep(address, source, path)
        return path, read_json(note)

"""TAP queries and their faults, against a stand-in on loopback. .ci/archive.py asks a real server."""

import base64
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from astropy.table import Table
from helpers import Study, survey, two_classes

from skysieve.catalogues import download, tap
from skysieve.config.keys import Source
from skysieve.core.errors import SieveError

JOB = """<uws:job xmlns:uws="http://www.ivoa.net/xml/UWS/v1.0" xmlns:xlink="http://www.w3.org/1999/xlink">
<uws:jobId>1</uws:jobId><uws:phase>{phase}</uws:phase>
<uws:results><uws:result id="result" xlink:href="{result}"/></uws:results>
<uws:errorSummary type="fatal" hasDetail="{detail}"><uws:message>No such table: stars</uws:message></uws:errorSummary>
</uws:job>"""
CAPABILITIES = """<v:capabilities xmlns:v="http://www.ivoa.net/xml/VOSICapabilities/v1.0"
xmlns:tr="http://www.ivoa.net/xml/TAPRegExt/v1.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<capability standardID="ivo://ivoa.net/std/TAP" xsi:type="tr:TableAccess">
<outputLimit><default unit="row">10</default><hard unit="row">{limit}</hard></outputLimit></capability>
</v:capabilities>"""


def votable(frame, status="OK"):
    Table.from_pandas(frame).write(stream := io.BytesIO(), format="votable")
    return stream.getvalue().decode().replace("</TABLE>", f'</TABLE><INFO name="QUERY_STATUS" value="{status}"/>')


class Handler(BaseHTTPRequestHandler):
    def reply(self, status, text="", job=""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(text.encode())))
        self.send_header("Location", f"{self.server.url}/async/{job}/job")
        self.end_headers()
        self.wfile.write(text.encode())

    def answer(self):
        host, steps = self.server, self.path.split("?")[0].split("/")
        step = steps[-1]
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        host.asked.append((self.command, step, form, self.headers.get("Authorization")))
        if host.faults.get(step):
            return self.reply(*host.faults[step].pop(0))
        if self.command != "GET":
            host.started = host.started or step == "phase"
            name = form.get("QUERY") if step == "async" else steps[3]  # a job is named by its query, if that is known
            return self.reply(200 if self.command == "DELETE" else 303, job=name if name in host.answers else "any")
        name = (steps + [""])[3]
        result = f"{host.storage or host.url}/async/{name}/result"
        job = JOB.format(phase=host.phase if host.started else "PENDING", result=result, detail=host.detail)
        pages = {"job": job, "result": host.answers.get(name, host.answer), "error": "Line 1: stars is unknown"}
        self.reply(200, (pages | {"capabilities": CAPABILITIES.format(limit=host.limit)})[step])

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass


class Archive(ThreadingHTTPServer):
    started, phase, detail, limit, storage = False, "COMPLETED", "false", 5000, None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.asked, self.faults, self.answers = f"http://127.0.0.1:{self.server_port}/tap", [], {}, {}
        self.answer = votable(two_classes(400))
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def jobs(self):
        return [form for _, step, form, _ in self.asked if step == "async"]

    def obtain(self, url=None, **keys):
        return tap.obtain(Source(tap=url or self.url, query="SELECT * FROM stars", **keys), url or self.url)


@pytest.fixture
def archive(monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0, 0))
    with Archive() as host:
        yield host


def test_an_answer_is_kept_with_its_query_and_asked_for_once(archive):
    source = {"tap": archive.url, "query": "SELECT *\nFROM stars WHERE name <> 'a&b=+'"}
    first, again = Study(source), Study(source)
    assert [(each["QUERY"], each["MAXREC"]) for each in archive.jobs()] == [(source["query"], "5000")]
    assert first.summary["rows"]["used"] == 400 and first.summary["files"] == again.summary["files"]
    (note,) = (json.loads(path.read_text()) for path in Path("downloads").glob("*.json"))
    assert (note["query"], note["sha256"]) == (source["query"], first.summary["files"][0]["sha256"])
    assert note["date"][:10] in first.report().read_text() and archive.asked[-1][0] == "DELETE"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"answer": votable(two_classes(9), "OVERFLOW")}, "row limit"),
        ({"limit": 400}, "400 rows are the server's row limit"),
        ({"answer": votable(two_classes(9), "ERROR")}, "error"),
        ({"answer": votable(two_classes(90))[:2000]}, "cannot be read"),
        ({"phase": "ERROR"}, "ended as ERROR. The server said: No such table: stars"),
        ({"phase": "ERROR", "detail": "true"}, "The server said: Line 1: stars is unknown"),
        ({"phase": "ABORTED"}, "ended as ABORTED"),
        ({"phase": "QUEUED"}, "still QUEUED after 0.5 s. Raise `timeout`"),
        ({"faults": {"async": [(403, "<html><style>p {}</style><p>Log in first</p></html>")]}}, "403 Log in first"),
    ],
)
def test_a_fault_is_an_error_in_the_servers_words_and_never_a_catalogue(archive, fault, message):
    vars(archive).update(fault)
    with pytest.raises(SieveError, match=message):
        archive.obtain(timeout=0.5)
    assert not list(Path("downloads").iterdir()) and len(archive.jobs()) == 1
    assert archive.asked[-1][0] == "DELETE" or "faults" in fault


@pytest.mark.parametrize("step", ["capabilities", "async", "job", "phase", "result"])
def test_a_busy_server_is_asked_again(archive, step):
    archive.faults[step] = [(503, "busy")] * 2
    assert archive.obtain()[1]["rows"] == 400


def test_credentials_go_to_the_archive_alone(archive, monkeypatch):
    with Archive() as storage:
        archive.storage = storage.url
        with pytest.raises(SieveError, match="ARCHIVE_TOKEN, which is not set"):
            archive.obtain(token_from="ARCHIVE_TOKEN")
        monkeypatch.setenv("ARCHIVE_TOKEN", "sesame")
        archive.obtain(token_from="ARCHIVE_TOKEN")
        assert {each[-1] for each in archive.asked} == {"Bearer sesame"} and storage.asked[0][-1] is None


@pytest.mark.slow
def test_through_snakemake_a_rerun_needs_no_network_and_no_file_has_the_password(project, archive):
    url, stars = archive.url.replace("://", "://reader:open%40sesame@"), survey(1500)
    archive.answers = {"stars": votable(stars[["id", "class"]]), "colours": votable(stars.drop(columns="class"))}
    project.study["data"] = {"tap": url, "query": "stars"}
    project.study["match"] = {"phot": {"data": {"tap": url, "query": "colours"}, "key": "id"}}
    project.study["apply_to"]["survey"]["data"] = {"tap": url, "query": "colours"}
    before, output = project.leaderboard(), project.run().stdout
    assert project.leaderboard().equals(before) and "1,500 of 1,500 rows" in output and "sesame" not in output
    assert {each[-1] for each in archive.asked} == {"Basic " + base64.b64encode(b"reader:open@sesame").decode()}
    assert len(archive.jobs()) == 2
    files = (path for path in project.path.rglob("*") if path.is_file())
    assert [path.name for path in files if b"sesame" in path.read_bytes()] == ["config.yaml"]

    archive.asked.clear()
    project.study["models"]["qda"] = {}
    assert {"fit small qda"} == {job for job in project.jobs() if job.startswith(("fit", "match", "fetch", "down"))}
    assert not archive.asked
    for path in project.path.glob("downloads/tap-*"):  # as the manual says to refresh
        path.unlink()
    archive.answers["colours"] = votable(stars.drop(columns="class")[:1000])
    assert "1,000 of 1,500 rows" in project.run().stdout

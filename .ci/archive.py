"""
Run a study from a real TAP server, DaCHS, and compare it with the same rows from a file.
Needs root, and Debian's python3-gavo, postgresql-pgsphere and postgresql-q3c. DaCHS fetches vocabularies by itself,
so everything runs in a network namespace that has only loopback.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from helpers import Project, survey
from services import start, start_postgres, wait_for

PORT, USER = 8080, "postgres"
SETTINGS = f"""
[general]
rootDir: {{root}}
group: {USER}
[web]
bindAddress: 127.0.0.1
serverPort: {PORT}
serverURL: http://127.0.0.1:{PORT}
user: {USER}
[async]
defaultMAXREC: 100
hardMAXREC: 2000
"""
RESOURCE = """
<resource schema="sky">
  <meta name="title">Simulated stars</meta>
  <table id="stars" onDisk="True" adql="True">
    <column name="id" type="bigint" required="True"/>
    <column name="class" type="text"/>
    {bands}
  </table>
  <data id="import">
    <sources>stars.csv</sources><csvGrammar/>
    <make table="stars"><rowmaker idmaps="*"/></make>
  </data>
</resource>
"""


def start_dachs(stack, home):
    (inputs := home / "dachs/inputs/sky").mkdir(parents=True)
    survey(1500).to_csv(inputs / "stars.csv", index=False)
    bands = "".join(f'<column name="{band}" type="double precision" unit="mag"/>' for band in "ugriz")
    (inputs / "q.rd").write_text(RESOURCE.format(bands=bands))
    (home / "gavo.rc").write_text(SETTINGS.format(root=home / "dachs"))
    for path in [home / "dachs", *home.glob("dachs/**/*")]:
        shutil.chown(path, USER, USER)
    env = {"PATH": "/usr/bin:/bin", "GAVOSETTINGS": home / "gavo.rc", "HOME": home / "dachs"}
    options = {"user": USER, "group": USER, "env": env}
    database = f"dbname=postgres host=127.0.0.1 port={start_postgres(stack, home)} user=postgres"
    for step in (["init", "--dsn", database], ["import", "sky/q"]):
        done = subprocess.run(["dachs", *step], cwd=home, capture_output=True, text=True, **options)
        assert not done.returncode, done.stdout + done.stderr
    start(stack, home, "dachs", "serve", "debug", **options)
    wait_for(lambda: not socket.socket().connect_ex(("127.0.0.1", PORT)), "DaCHS")


def ask(project, query, ok):
    project.study["data"] = {"tap": f"http://127.0.0.1:{PORT}/tap", "query": query}
    return project.run("results/small/leaderboard.csv", ok=ok).stdout


def main():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    with tempfile.TemporaryDirectory() as scratch:
        (home := Path(scratch)).chmod(0o755)
        project, query = Project.small(home), "SELECT * FROM sky.stars ORDER BY id"
        project.study["models"] = ["lda"]
        project.run("results/small/leaderboard.csv")
        from_a_file = project.leaderboard()
        with ExitStack() as stack:
            start_dachs(stack, home)
            ask(project, query, ok=True)  # 1,500 rows, which is past the default limit
            assert project.leaderboard().equals(from_a_file)
            assert "row limit" in (said := ask(project, "SELECT a.* FROM sky.stars a, sky.stars b", ok=False)), said
            assert "magnitude" in (said := ask(project, "SELECT magnitude FROM sky.stars", ok=False)), said
            assert "The server said" in said and len(list(home.glob("downloads/*.vot"))) == 1
        shutil.rmtree(home / "results")
        ask(project, query, ok=True)  # with the server gone
        assert project.leaderboard().equals(from_a_file)
    print("DaCHS gave the file's leaderboard; an overflow and a wrong column were errors; a rerun needed no server.")


if __name__ == "__main__":
    if sys.argv[1:] != ["--cut-off"]:
        os.execvp("unshare", ["unshare", "--net", sys.executable, __file__, "--cut-off"])
    main()

"""`skysieve ui`: a light MLflow server on loopback, and links that open on the runs."""

import os
import socket
import sys

from skysieve.core.errors import SieveError, redact
from skysieve.core.layout import RESULTS
from skysieve.tracking import state
from skysieve.tracking.store import open_store
from skysieve.tracking.view import link


def serve(port: int) -> None:
    uri, store = state.tracking_uri(), state.sqlite_file()
    if store and not store.exists():
        raise SieveError(f"There is no {store} here yet. Run a study first, such as `skysieve run demo`.")
    remote = uri.startswith("http")
    if not remote:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                raise SieveError(f"Port {port} is in use. Choose another with --port.")
    try:
        client = open_store()
        experiments = [
            client.get_experiment_by_name(path.parent.name) for path in sorted(RESULTS.glob("*/summary.json"))
        ]
    except Exception as error:
        raise SieveError(f"{uri} cannot be opened: {error}") from error
    base = redact(uri).rstrip("/") if remote else f"http://127.0.0.1:{port}"
    for experiment in filter(None, experiments):
        print(f"{experiment.name}: {link(base, experiment)}", flush=True)
    if not remote:
        print("The server takes a few seconds to start. Ctrl-C stops it.", flush=True)
        # The address goes through the environment, where other users cannot read a password in it.
        quiet = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_BACKEND_STORE_URI": uri}
        quiet["MLFLOW_REGISTRY_STORE_URI"] = state.registry_uri()
        command = ["-m", "mlflow", "ui", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
        os.execve(sys.executable, [sys.executable, *command], os.environ | quiet)

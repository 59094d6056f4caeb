"""
Most of a short job is the import of libraries. So on one machine they are imported once, by a process on standby,
and each job hands its work over to a fork of that. A job that finds none does the work itself.
"""

import gc
import importlib
import json
import os
import runpy
import select
import shutil
import signal
import socket
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from itertools import takewhile
from typing import NoReturn

STANDBY = "SKYSIEVE_STANDBY"  # a private folder, with a socket for each kind of job
STREAMS = [0, 1, 2]
STARTED = b"started\n"


def one_thread_each() -> None:
    """Jobs use their cores through processes, which keeps results the same on any --cores. Call it before imports."""
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"


def hand_over(kind: str) -> None:
    """Have a fork run this script from its start, and end as it ends. Returns only if there is none to be had."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends the job and its workers with no traceback
    if not (folder := os.environ.pop(STANDBY, None)):
        return
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as replies:
        try:
            connection.connect(os.path.join(folder, kind))
            socket.send_fds(connection, [b" "], STREAMS)
            connection.sendall(json.dumps([sys.argv, os.getcwd(), dict(os.environ)]).encode() + b"\n")
            if replies.readline() != STARTED:
                return
        except OSError:
            return
        status = int(replies.readline() or 1)
    if status < 0:
        os.kill(os.getpid(), -status)
    os._exit(status)


def _become(arguments: list[str], folder: str, environment: dict[str, str], streams: list[int]) -> NoReturn:
    for own, given in zip(STREAMS, streams, strict=True):
        os.dup2(given, own)
        os.close(given)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = arguments
    try:
        runpy.run_path(arguments[0], run_name="__main__")
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _attend(connection: socket.socket) -> None:
    """Fork the job, and stand between it and its caller, so that the end of either is the end of both."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    streams = socket.recv_fds(connection, 1, len(STREAMS))[1]
    with connection.makefile("rb") as request:
        arguments, folder, environment = json.loads(request.readline())
    connection.sendall(STARTED)
    if not (job := os.fork()):
        connection.close()
        _become(arguments, folder, environment, streams)

    def end_with_the_caller() -> None:
        with suppress(OSError):
            connection.recv(1)
        if not has_ended.is_set():
            os.kill(job, signal.SIGKILL)

    has_ended = threading.Event()
    threading.Thread(target=end_with_the_caller, daemon=True).start()
    status = os.waitpid(job, 0)[1]
    has_ended.set()
    connection.sendall(b"%d\n" % os.waitstatus_to_exitcode(status))


def _accept(listener: socket.socket, listeners: list[socket.socket]) -> None:
    with listener.accept()[0] as connection:
        gc.freeze()  # or the collector would write to every page that the fork shares
        if os.fork():
            return
        try:
            for each in listeners:
                each.close()
            _attend(connection)
        finally:
            os._exit(0)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _import(module: str) -> None:
    with suppress(Exception):  # the job will meet the same fault, and report it
        importlib.import_module(module)


def _is_spoken_to() -> bool:
    return bool(select.select([sys.stdin], [], [], 0)[0])


def _serve(listeners: list[socket.socket], needs: list[list[str]]) -> None:
    """A job waits in its socket's queue until the modules of its kind, and of the kinds before it, are in."""
    imports = [(place, module) for place, modules in enumerate(needs) for module in modules]
    while not _is_spoken_to():
        ready = listeners[: imports[0][0]] if imports else listeners
        calling = select.select([sys.stdin, *ready], [], [], 0 if imports else None)[0]
        for listener in (each for each in ready if each in calling):
            _accept(listener, listeners)
        if imports and not calling:
            _import(imports.pop(0)[1])
        _reap(os.WNOHANG)


def stand_by(folder: str, sockets: dict[str, int], likely: list[str]) -> NoReturn:
    """
    Import the `likely` modules until a line of the standard input says which kinds of job to expect, in order, and
    what each needs. It all ends when that input is closed.
    """
    listeners = {kind: socket.socket(fileno=number) for kind, number in sockets.items()}
    warnings.showwarning = lambda *_, **__: None
    with suppress(KeyboardInterrupt):
        for module in takewhile(lambda _: not _is_spoken_to(), likely):
            _import(module)
        expected, environment = json.loads(sys.stdin.readline() or "[{}, {}]")
        os.environ.update(environment)  # the run has set more since this started, and tqdm reads it when imported
        one_thread_each()
        for kind in listeners.keys() - expected.keys():
            listeners[kind].close()
        _serve([listeners[kind] for kind in expected], list(expected.values()))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    shutil.rmtree(folder, ignore_errors=True)
    for each in listeners.values():
        each.close()
    _reap(0)
    os._exit(0)

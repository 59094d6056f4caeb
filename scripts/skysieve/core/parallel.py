"""Make the most of a job's cores."""

import atexit
import gc
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from typing import Any

_function: Any = None


def calm_collector() -> None:
    """At its usual pace the garbage collector takes a third of the time of the imports, and as much again at exit."""
    gc.set_threshold(100_000, 50, 100)
    atexit.register(gc.freeze)
    # glibc would hand each batch's arrays back to the system, and fault them in again for the next. Once it has
    # freed so large a block, it keeps any that are smaller: see M_MMAP_THRESHOLD in mallopt(3).
    bytes(31 * 2**20)


@contextmanager
def meanwhile[T](function: Callable[[], T], workers: int) -> Iterator[Callable[[], T]]:
    """Yields a way to get the function's result. With a spare core, a forked worker starts on it at once."""
    if workers <= 1:
        yield function
        return
    global _function
    _function = lambda _: function()  # noqa: E731
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        yield pool.submit(_call, None).result


def _call(task: Any) -> Any:
    return _function(task)


def ordered_map[T](function: Callable[[Any], T], tasks: Iterable[Any], workers: int, fork: bool = True) -> Iterator[T]:
    """
    Results in order, with few in flight. The workers are forked, so they inherit the function, its
    data and the imported libraries, none of which is pickled or loaded again. A function that spends
    its time outside the interpreter can have threads instead, which do not copy tasks and results either.
    """
    if workers <= 1:
        yield from map(function, tasks)
        return
    if fork:
        global _function
        _function, function = function, _call
    with ProcessPoolExecutor(workers, get_context("fork")) if fork else ThreadPoolExecutor(workers) as pool:
        pool.submit(int).result()  # forks now: `tasks` may start threads, and a fork could catch one in a lock
        waiting: deque[Future[T]] = deque()
        for task in tasks:
            waiting.append(pool.submit(function, task))
            if len(waiting) > 3 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

"""Spread a job's tasks over its cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, TypeVar

T = TypeVar("T")
_function: Any = None


def _call(task: Any) -> Any:
    return _function(task)


def ordered_map(function: Callable[[Any], T], tasks: Iterable[Any], workers: int) -> Iterator[T]:
    """
    Results in order, with few in flight. The workers are forked, so they inherit the function, its
    data and the imported libraries, none of which is pickled or loaded again.
    """
    if workers <= 1:
        yield from map(function, tasks)
        return
    global _function
    _function = function
    with ProcessPoolExecutor(workers, get_context("fork")) as pool:
        waiting: deque[Future[T]] = deque()
        for task in tasks:
            waiting.append(pool.submit(_call, task))
            if len(waiting) > 3 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

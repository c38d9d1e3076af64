"""The threads that all fits share. Each computes on one core, so results do not depend on their number."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import islice
from typing import TypeVar

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the limit below reaches it)
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from engine.solvers.stop import Stop

Outcome = TypeVar("Outcome")


@cache
def thread_count() -> int:
    return max(1, int(os.environ.get("SHRINKLAB_THREADS") or cpu_count()))


@cache
def executor() -> ThreadPoolExecutor:
    threadpool_limits(1, user_api="blas")
    return ThreadPoolExecutor(thread_count(), thread_name_prefix="fit")


def run_all(tasks: Sequence[Callable[[], Outcome]], stop: Stop, at_once: int) -> Iterator[tuple[int, Outcome]]:
    """Yield (position, outcome) as tasks finish. Few are queued at a time, so a quick model never waits long."""

    def run(position: int) -> tuple[int, Outcome]:
        stop.check()
        return position, tasks[position]()

    waiting = iter(range(len(tasks)))
    running: set[Future[tuple[int, Outcome]]] = {executor().submit(run, task) for task in islice(waiting, at_once)}
    try:
        while running:
            done, running = wait(running, timeout=0.05, return_when=FIRST_COMPLETED)
            stop.check()
            running |= {executor().submit(run, task) for task in islice(waiting, len(done))}
            for future in done:
                yield future.result()
    finally:
        for future in running:
            future.cancel()

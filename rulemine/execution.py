"""One ordered map over tasks, on threads or on a Dask cluster."""

import logging
import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import PackageNotFoundError, version
from itertools import islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from rulemine.container import Container
from rulemine.errors import RulemineError

T = TypeVar("T")
Task = Callable[[Any, int], T]
Progress = Callable[[str, int, int], None]  # the stage, and how many of how many tasks are done

_CONNECT_SECONDS = 5  # a scheduler that is up answers at once
_RESTART_SECONDS = 30  # for a worker to come back after the last one was lost
_ATTEMPTS = 3  # workers that die this often do so because of the job, such as by its memory


@dataclass(frozen=True)
class Executor:
    """Runs `task(shared, index)` for each index and yields the results in order, whoever computed them."""

    results: Callable[[Task[Any], Any, int], Iterator[Any]]
    local_jobs: int = 1  # the tasks that run at once on this machine
    progress: Progress | None = None

    def map(self, stage: str, task: Task[T], shared: Any, count: int) -> Iterator[T]:
        for done, result in enumerate(self.results(task, shared, count), 1):
            if self.progress:
                self.progress(stage, done, count)
            yield result


def default_jobs() -> int:
    """One for each core that this process may use, and no more than a container's quota keeps busy."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min([cores, *Container().cores()]))


@contextmanager
def executor(
    jobs: int | None = None, scheduler: str | None = None, progress: Progress | None = None
) -> Iterator[Executor]:
    """An executor on `jobs` threads, or on the cluster at `scheduler`."""
    if jobs is not None and jobs < 1:
        raise RulemineError(f"jobs must be at least 1, not {jobs}.")
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))  # threaded BLAS would make sums depend on the machine
        if scheduler is None:
            jobs = jobs or default_jobs()
            pool = ThreadPoolExecutor(jobs)
            stack.callback(pool.shutdown, cancel_futures=True)
            yield Executor(partial(_on_threads, pool, jobs), jobs, progress)
        else:
            client = stack.enter_context(_connected(scheduler))
            yield Executor(partial(_on_cluster, client, scheduler), 1, progress)


def _submitted(submit: Callable[[int], T], indices: range, workers: int) -> Iterator[T]:
    """Futures in order. Only a few run ahead, which bounds the results that wait in memory."""
    futures = map(submit, indices)
    pending = deque(islice(futures, 2 * workers))
    while pending:
        yield pending.popleft()
        pending.extend(islice(futures, 1))


def _on_threads(pool: ThreadPoolExecutor, jobs: int, task: Task[T], shared: Any, count: int) -> Iterator[T]:
    return (future.result() for future in _submitted(lambda i: pool.submit(task, shared, i), range(count), jobs))


def _on_cluster(client: Any, address: str, task: Task[T], shared: Any, count: int) -> Iterator[T]:
    """Every worker gets a copy of `shared`, once. Should all of them be lost, it is sent to their successors."""
    from distributed import KilledWorker

    done = 0
    for _ in range(_ATTEMPTS):
        with suppress(CancelledError, KilledWorker, OSError):
            [copy] = client.scatter([shared], broadcast=True, hash=False, timeout=_RESTART_SECONDS)
            submit = partial(client.submit, _on_worker, task, copy, pure=False)
            for future in _submitted(submit, range(done, count), max(1, sum(client.nthreads().values()))):
                yield future.result()
                done += 1
            return
        if client.status != "running" or not _has_workers(client, _RESTART_SECONDS):
            break
    raise RulemineError(
        f"The cluster at '{address}' stopped working: its scheduler or all its workers were lost. "
        "Their logs say why; a common cause is a worker's memory limit."
    )


def _on_worker(task: Task[T], shared: Any, index: int) -> T:
    _single_threaded_blas()
    return task(shared, index)


@cache
def _single_threaded_blas() -> None:
    threadpool_limits(1)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise RulemineError(
            'A scheduler needs the dask extra: run pip install ".[dask]" in the rulemine folder.'
        ) from None
    with silence_logging_cmgr(logging.CRITICAL):  # Dask logs a traceback for each loss that it recovers from
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise RulemineError(f"Cannot reach a Dask scheduler at '{address}': {error}") from None
        with client:
            _check_cluster(client, address)
            yield client


def _has_workers(client: Any, seconds: float) -> bool:
    with suppress(CancelledError, OSError, RuntimeError):
        client.wait_for_workers(1, timeout=seconds)
        return True
    return False


def _check_cluster(client: Any, address: str) -> None:
    if not _has_workers(client, _CONNECT_SECONDS):
        raise RulemineError(f"The scheduler at '{address}' has no workers. Start one: dask worker {address}")
    try:
        found = {client.run_on_scheduler(version, "rulemine"), *client.run(version, "rulemine").values()}
    except PackageNotFoundError:
        found = set()
    if found != {version("rulemine")}:
        raise RulemineError(f"Install rulemine {version('rulemine')} on the scheduler at '{address}' and every worker.")

"""One ordered map over tasks, on threads or on a Dask cluster."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from threadpoolctl import threadpool_limits

from rulemine.container import Container
from rulemine.errors import RulemineError

if TYPE_CHECKING:
    from rulemine.cluster import Cluster

T = TypeVar("T")
Task = Callable[[Any, int], T]
Progress = Callable[[str, int, int], None]  # the stage, and how many of how many tasks are done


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


def serial_executor() -> Executor:
    """One that runs each task in the caller's own thread."""
    return Executor(lambda task, shared, count: (task(shared, index) for index in range(count)))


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
            cluster = stack.enter_context(_connected(scheduler))
            yield Executor(partial(_on_cluster, cluster), 1, progress)


def _submitted(submit: Callable[[int], T], indices: range, workers: int) -> Iterator[T]:
    """Futures in order. Only a few run ahead, which bounds the results that wait in memory."""
    futures = map(submit, indices)
    pending = deque(islice(futures, 2 * workers))
    while pending:
        yield pending.popleft()
        pending.extend(islice(futures, 1))


def _on_threads(pool: ThreadPoolExecutor, jobs: int, task: Task[T], shared: Any, count: int) -> Iterator[T]:
    return (future.result() for future in _submitted(lambda i: pool.submit(task, shared, i), range(count), jobs))


def _on_cluster(cluster: "Cluster", task: Task[T], shared: Any, count: int) -> Iterator[T]:
    with cluster.sharing(shared) as name:
        for future in _submitted(partial(cluster.submit, task, name), range(count), cluster.threads()):
            yield cluster.result(future)


def _connected(address: str) -> AbstractContextManager["Cluster"]:
    try:
        from rulemine.cluster import connected
    except ImportError:
        raise RulemineError(
            'A scheduler needs the dask extra: run pip install ".[dask]" in the rulemine folder.'
        ) from None
    return connected(address)

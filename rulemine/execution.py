"""One ordered map over tasks, on threads or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from rulemine.errors import RulemineError

T = TypeVar("T")
Progress = Callable[[str, int, int], None]  # the stage, and how many of how many tasks are done

_CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Executor:
    """Runs `task(shared, index)` for each index and yields the results in order, whoever computed them."""

    submit: Callable[..., Any]
    share: Callable[[Any], Any]
    window: int  # tasks in flight; it bounds the results that wait in memory
    progress: Progress | None = None

    def map(self, stage: str, task: Callable[[Any, int], T], shared: Any, count: int) -> Iterator[T]:
        handle = self.share(shared)
        pending = deque(self.submit(task, handle, index) for index in range(min(self.window, count)))
        for done in range(1, count + 1):
            result = pending.popleft().result()
            if done + len(pending) < count:
                pending.append(self.submit(task, handle, done + len(pending)))
            if self.progress:
                self.progress(stage, done, count)
            yield result


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
            yield Executor(pool.submit, lambda shared: shared, 2 * jobs, progress)
        else:
            client = stack.enter_context(_connect(scheduler))
            yield Executor(
                lambda *call: client.submit(*call, pure=False),
                # A copy on every worker, so that losing one loses no data.
                lambda shared: client.scatter([shared], broadcast=True, hash=False)[0],
                2 * sum(client.nthreads().values()),
                progress,
            )


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise RulemineError(
            'A scheduler needs the dask extra: run pip install ".[dask]" in the rulemine folder.'
        ) from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RulemineError(f"Cannot reach a Dask scheduler at '{scheduler}': {error}") from None
    try:
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except TimeoutError:
        client.close()
        raise RulemineError(
            f"The scheduler at '{scheduler}' has no workers. Start one: dask worker {scheduler}"
        ) from None
    return client

"""A Dask cluster, as the executor uses it. Importing this needs the dask extra."""

import logging
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import PackageNotFoundError, version
from typing import Any
from uuid import uuid4

from distributed import Client, Future, KilledWorker, WorkerPlugin, get_worker
from distributed.protocol.pickle import dumps
from distributed.utils import silence_logging_cmgr
from threadpoolctl import threadpool_limits

from rulemine.errors import RulemineError

_CONNECT_SECONDS = 5  # a scheduler that is up answers at once
_RESTART_SECONDS = 30  # for a worker to come back after the last one was lost
_PATIENCE_SECONDS = 2  # between two looks at whether a task still has a worker to run on
_LOST = (CancelledError, KilledWorker, OSError, RuntimeError)  # what Dask raises when its peers are gone


class _Shared(WorkerPlugin):
    """What a stage's tasks share. The scheduler hands a plugin to each worker once, also to those that join later.

    Scattered data would not do: Dask's memory manager drops the copies that no waiting task needs.
    """

    def __init__(self, value: Any) -> None:
        self._pickled = dumps(value)  # so that the scheduler holds bytes, and need not import a user's scorers

    @cached_property
    def value(self) -> Any:
        return pickle.loads(self._pickled)


@dataclass(frozen=True)
class Cluster:
    client: Client
    address: str

    @contextmanager
    def sharing(self, value: Any) -> Iterator[str]:
        """Keep a copy of the value on every worker, under the name that is given."""
        name, plugin = f"rulemine-{uuid4()}", _Shared(value)
        with self._watching():
            self.client.register_plugin(plugin, name=name)
        try:
            yield name
        finally:
            with suppress(*_LOST):
                self.client.unregister_worker_plugin(name)

    def threads(self) -> int:
        with self._watching():
            return max(1, sum(self.client.nthreads().values()))

    def submit(self, task: Callable[[Any, int], Any], shared: str, index: int) -> Future:
        with self._watching():
            return self.client.submit(_on_worker, task, shared, index, pure=False)

    def result(self, future: Future) -> Any:
        """Dask would wait for ever for a task that no worker is left to run."""
        try:
            while not future.done():
                with suppress(TimeoutError):
                    future.exception(timeout=_PATIENCE_SECONDS)
                if not future.done() and not self.has_workers(_RESTART_SECONDS):
                    raise self._stopped()
            return future.result()
        except (CancelledError, KilledWorker, OSError):
            raise self._stopped() from None

    def has_workers(self, seconds: float) -> bool:
        if self.client.status == "running":
            with suppress(*_LOST):
                self.client.wait_for_workers(1, timeout=seconds)
                return True
        return False

    @contextmanager
    def _watching(self) -> Iterator[None]:
        if self.client.status != "running":
            raise self._stopped()
        try:
            yield
        except _LOST:
            raise self._stopped() from None

    def _stopped(self) -> RulemineError:
        return RulemineError(
            f"The cluster at '{self.address}' stopped working: its scheduler or all its workers were lost. "
            "Their logs say why; a common cause is a worker's memory limit."
        )


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """A cluster that has workers, and this version of rulemine everywhere."""
    with silence_logging_cmgr(logging.CRITICAL):  # Dask logs a traceback for each loss that it recovers from
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise RulemineError(f"Cannot reach a Dask scheduler at '{address}': {error}") from None
        with client:
            cluster = Cluster(client, address)
            if not cluster.has_workers(_CONNECT_SECONDS):
                raise RulemineError(f"The scheduler at '{address}' has no workers. Start one: dask worker {address}")
            _check_versions(client, address)
            yield cluster


def _check_versions(client: Client, address: str) -> None:
    try:
        found = {client.run_on_scheduler(version, "rulemine"), *client.run(version, "rulemine").values()}
    except PackageNotFoundError:
        found = set()
    if found != {version("rulemine")}:
        raise RulemineError(f"Install rulemine {version('rulemine')} on the scheduler at '{address}' and every worker.")


def _on_worker(task: Callable[[Any, int], Any], shared: str, index: int) -> Any:
    _single_threaded_blas()
    return task(get_worker().plugins[shared].value, index)


@cache
def _single_threaded_blas() -> None:
    threadpool_limits(1)

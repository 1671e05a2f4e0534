"""The memory that a job will need, the memory that there is, and the refusal when they do not fit."""

import sys
from collections.abc import Sequence

import psutil

from rulemine.container import Container
from rulemine.errors import RulemineError
from rulemine.kinds.contract import Setup
from rulemine.pool.scorer import Scorer
from rulemine.spec.model import Spec

_CODE = 60e6  # compiled kernels, and libraries that are imported late


def check_memory(spec: Spec, setup: Setup, pool: Sequence[Scorer], jobs: int) -> None:
    """Refuse a job that would run out of memory."""
    (available, source), needed = memory_available(), memory_needed(spec, setup, pool, jobs)
    if needed <= available:
        return
    fewer_jobs = f"--jobs (now {jobs}), " if memory_needed(spec, setup, pool, 1) < 0.9 * needed else ""
    raise RulemineError(
        f"This job needs about {needed / 1e9:.1f} GB more memory, and {source} leaves {available / 1e9:.1f} GB. "
        f"Reduce {fewer_jobs}the scorers ({len(pool):,}), the rows ({setup.view.size:,}), the columns "
        f"({len(setup.view.names):,}) or null.samples ({setup.engine.null.count:,})."
    )


def memory_needed(spec: Spec, setup: Setup, pool: Sequence[Scorer], jobs: int) -> float:
    """Bytes at the peak, beyond the data that is already read."""
    return _CODE + setup.engine.bytes_needed(setup.view, pool, spec, jobs)


def memory_available() -> tuple[float, str]:
    """The bytes that this process can still take, and the tightest limit on them."""
    own = psutil.Process().memory_info()
    room = [(psutil.virtual_memory().available + psutil.swap_memory().free, "this machine")]
    room += [(free, "the container's limit") for free in Container().free_memory()]
    if sys.platform != "win32":
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            room.append((limit - own.vms, "the limit on address space (ulimit -v)"))
    available, source = min(room)
    return max(available, 0), source

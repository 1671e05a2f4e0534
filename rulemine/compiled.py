"""How kernels are compiled: serial, without the GIL, and cached on disk where there is somewhere to write."""

from collections.abc import Callable
from contextlib import suppress
from pickle import UnpicklingError
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache


class _Cache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except (EOFError, UnpicklingError):  # a kill has left a file cut short
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):  # a full or read-only disk is no reason to stop
            super().save_overload(signature, compiled)


def kernel(function: Callable[..., Any] | None = None, *, reassociate: bool = False) -> Any:
    """Compile a function. `reassociate` lets sums be vectorised; unlike fastmath it keeps NaN working.

    A kernel calls only kernels of its own file, because the cache does not notice changes elsewhere.
    """
    if function is None:
        return lambda decorated: kernel(decorated, reassociate=reassociate)
    compiled = njit(nogil=True, error_model="numpy", fastmath={"reassoc"} if reassociate else False)(function)
    with suppress(RuntimeError):  # a read-only install without a home folder compiles on every run
        compiled._cache = _Cache(function)
    return compiled

"""Find a class of interest in unlabelled data and describe it by a short rule."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rulemine.errors import RulemineError
from rulemine.version import __version__

if TYPE_CHECKING:
    from rulemine.api import Result, mine
    from rulemine.kinds.registry import register
    from rulemine.results.rule import Rule
    from rulemine.scorers.family import Family, Option

__all__ = ["Family", "Option", "Result", "Rule", "RulemineError", "__version__", "mine", "register"]

# Imported on first use, so that `rulemine --help` does not wait for NumPy.
_HOMES = {
    "Family": "scorers.family",
    "Option": "scorers.family",
    "Result": "api",
    "Rule": "results.rule",
    "mine": "api",
    "register": "kinds.registry",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rulemine' has no attribute '{name}'")
    return getattr(import_module(f"rulemine.{_HOMES[name]}"), name)

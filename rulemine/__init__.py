"""Find a class of interest in unlabelled data and describe it by a short rule."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rulemine.errors import RulemineError
from rulemine.version import __version__

if TYPE_CHECKING:
    from rulemine.pipeline import mine
    from rulemine.pool.registry import register
    from rulemine.results.result import Result
    from rulemine.rules.saved import Rule
    from rulemine.scorers.contract import Family, Option

__all__ = ["Family", "Option", "Result", "Rule", "RulemineError", "__version__", "mine", "register"]

# Imported on first use, so that `rulemine --help` does not wait for NumPy.
_HOMES = {
    "Family": "scorers.contract",
    "Option": "scorers.contract",
    "Result": "results.result",
    "Rule": "rules.saved",
    "mine": "pipeline",
    "register": "pool.registry",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rulemine' has no attribute '{name}'")
    return getattr(import_module(f"rulemine.{_HOMES[name]}"), name)

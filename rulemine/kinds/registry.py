"""The families that a spec can name: built in, registered from Python, or installed as entry points."""

from importlib.metadata import entry_points

from rulemine.errors import RulemineError, suggest
from rulemine.kinds.contract import Kind
from rulemine.kinds.experiments import families as conditions
from rulemine.kinds.experiments.kind import Conditions
from rulemine.kinds.ledgers.kind import Ledgers
from rulemine.kinds.ledgers.view import AuditPoints
from rulemine.kinds.studies import families as studies
from rulemine.kinds.studies.kind import Scores
from rulemine.kinds.tables import families as table
from rulemine.kinds.tables.kind import Tables
from rulemine.scorers import plain
from rulemine.scorers.expression import Hunch
from rulemine.scorers.family import Family, Option
from rulemine.spec.section import KindName

ENTRY_POINT_GROUP = "rulemine.families"

_PLAIN = (Hunch, plain.ColumnValue, plain.Statistic, plain.Random)
_FAMILIES: list[type[Family]] = [*conditions.FAMILIES, *table.FAMILIES, *studies.FAMILIES, AuditPoints, *_PLAIN]
BUILT_IN = {family.name: family for family in _FAMILIES}
_registered: dict[str, type[Family]] = {}

_KINDS: dict[KindName, Kind] = {"conditions": Conditions(), "table": Tables(), "scores": Scores()}


def register(family: type[Family]) -> type[Family]:
    """Make a family available to specs under its `name`.

    Args:
        family: A subclass of `Family`. It is returned, so `register` also serves as a class decorator.

    Raises:
        RulemineError: The name is missing or built in, or an option is malformed.

    Example:
        >>> rulemine.register(Spread)
        >>> rulemine.mine({"data": data, "scorers": [{"family": "spread"}]})
    """
    if not (isinstance(family, type) and issubclass(family, Family) and hasattr(family, "name")):
        raise RulemineError(f"A family must be a subclass of rulemine.Family with a `name`, not {family!r}.")
    if family.name in BUILT_IN or family.name == "default":
        raise RulemineError(f"The family name '{family.name}' is built in; choose another.")
    for key, option in family.options.items():
        if key in ("family", "features", "opposite"):
            raise RulemineError(f"The family '{family.name}' cannot have an option '{key}': every family has that key.")
        if not isinstance(option, Option) or type(option.default) not in (bool, int, float, str):
            raise RulemineError(
                f"The option '{key}' of '{family.name}' must be a rulemine.Option of a number, a text or a boolean."
            )
    _registered[family.name] = family
    return family


def known_family(name: str) -> type[Family] | None:
    """A family that is built in, or has been registered or loaded."""
    return BUILT_IN.get(name) or _registered.get(name)


def family_named(name: str) -> type[Family]:
    if known := known_family(name):
        return known
    installed = entry_points(group=ENTRY_POINT_GROUP)
    if name not in installed.names:
        hint = suggest(name, ["default", *BUILT_IN, *_registered, *installed.names])
        raise RulemineError(f"There is no family '{name}'.{hint} A family of your own must be installed or registered.")
    try:
        family = installed[name].load()
    except (ImportError, AttributeError) as error:
        raise RulemineError(f"The installed family '{name}' cannot be loaded: {error}") from error
    if register(family).name != name:  # a saved rule could not find it again
        raise RulemineError(f"The entry point '{name}' must have its family's name, '{family.name}'.")
    return family


def kind_named(name: KindName, *, ledger: bool) -> Kind:
    """`ledger` is whether the spec or the stored rule has that section."""
    return Ledgers() if ledger else _KINDS[name]

"""Which kind a spec or a stored rule means."""

from rulemine.kinds.conditions.kind import Conditions
from rulemine.kinds.contract import Kind
from rulemine.kinds.tables.kind import Tables
from rulemine.kinds.tables.ledger.kind import Ledgers
from rulemine.kinds.tables.scores import Scores
from rulemine.spec.section import KindName

_KINDS: dict[KindName, Kind] = {"conditions": Conditions(), "table": Tables(), "scores": Scores()}


def kind_named(name: KindName, *, ledger: bool) -> Kind:
    """`ledger` is whether the spec or the stored rule has that section."""
    return Ledgers() if ledger else _KINDS[name]

"""`[ledger]`: the roles of a ledger's columns."""

from rulemine.spec.section import Section


class LedgerSpec(Section):
    """The columns from which audit tests are derived."""

"""A ledger in its reader's terms."""

from rulemine.report.kinds.table import TableWords


class LedgerWords(TableWords):
    pass

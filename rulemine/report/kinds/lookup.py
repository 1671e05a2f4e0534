"""The one place where the report asks for the kind."""

from rulemine.report.kinds.experiments import ConditionsWords
from rulemine.report.kinds.ledgers import LedgerWords
from rulemine.report.kinds.studies import ScoresWords
from rulemine.report.kinds.table import TableWords
from rulemine.report.kinds.votes import VotesWords
from rulemine.report.words import Words
from rulemine.results.record import Record

_BY_KIND: dict[str, type[Words]] = {"conditions": ConditionsWords, "table": TableWords, "scores": ScoresWords}


def words_for(result: Record) -> Words:
    if result.spec.ledger is not None:
        return LedgerWords(result)
    if result.spec.data.votes is not None:
        return VotesWords(result)
    return _BY_KIND[result.summary.kind](result)

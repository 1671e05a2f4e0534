"""`rulemine sql`."""

from pathlib import Path

from rulemine.errors import RulemineError
from rulemine.notes import Note
from rulemine.results.record import Record
from rulemine.results.rule import Rule
from rulemine.rules.dialects import NEVER_RUN, in_dialect

_NEEDS = "Numbers must be stored as numbers, or as plain text such as -1234.5."


def sql_text(path: Path, dialect: str, name: str = "data") -> str:
    """The condition of a WHERE clause, or a whole query, under comments that say what it needs and how to check it."""
    rule = Rule.load(path)
    table = rule._sql_table()
    if isinstance(table, Note):
        raise RulemineError(f"There is no SQL for {path}. {table.text}")
    remarks = [_NEEDS, _check(rule, path if path.is_dir() else path.parent)]
    if any(name.startswith("log2_change:") for name in table.columns):
        remarks.append("The table is the run's ranking.csv.")
    if dialect in NEVER_RUN:
        remarks.append(f"rulemine's SQL has never been run in {dialect}, so do check.")
    return "".join(f"-- {remark}\n" for remark in remarks) + in_dialect(rule._predicates(), table, dialect, name)


def _check(rule: Rule, folder: Path) -> str:
    """The count is known if the rule lies, unedited, in the folder of its run."""
    try:
        record = Record.load(folder)
    except RulemineError:
        record = None
    if record is None or record.rule != rule or record.terms != rule._predicates():
        return "To check: on the same rows it selects as many as `rulemine apply` reports."
    return f"To check: on the data of the run it selects {int(record.ranking['in_rule'].sum()):,} rows."

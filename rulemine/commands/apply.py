"""`rulemine apply`."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rulemine.errors import RulemineError
from rulemine.results.folder import FILES, SPEC_FILE, is_among
from rulemine.results.record import Record
from rulemine.results.rule import Rule
from rulemine.results.scoring import APPLIED_COLUMNS, Applied, score_rows, tested_rows
from rulemine.results.sheets import write_applied
from rulemine.spec.files import load_spec
from rulemine.spec.paths import locate, written_paths


class Found(NamedTuple):
    rows: int  # that meet the rule
    text: str


def apply_rule(rule: Path, data: Path, out: Path, *, scores: bool, force: bool) -> Found:
    folder = rule if os.path.isdir(rule) else rule.parent
    of_run = os.path.realpath(out.parent) == os.path.realpath(folder) and out.name in FILES
    if of_run or is_among(out, [rule, data, *(folder / name for name in FILES), *_inputs_of_run(folder)]):
        raise RulemineError(f"--out {out} would overwrite an input or a file of the run. Choose another file.")
    applied = _scored(rule, folder, data) if scores else tested_rows(Rule.load(rule), data)
    table = applied.with_own_columns()
    write_applied(table, out, {*APPLIED_COLUMNS, *table.columns}, force=force)
    rows = int(table["in_rule"].sum())
    return Found(rows, f"{rows:,} of {len(table):,} rows meet the rule.\nResults: {out}")


def _inputs_of_run(folder: Path) -> list[Path]:
    with suppress(RulemineError):  # a rule may be applied without its run
        return [locate(folder, path) for path in written_paths(load_spec(folder / SPEC_FILE)[0])]
    return []


def _scored(rule: Path, folder: Path, data: Path) -> Applied:
    if rule != folder and (rule.name != "rule.json" or not (folder / "result.json").exists()):
        raise RulemineError(f"--scores needs the result folder, or the rule.json within it, and {rule} is neither.")
    return score_rows(Record.load(folder), data)

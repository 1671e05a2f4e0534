"""`rulemine apply`."""

import os
from pathlib import Path

import pandas as pd

from rulemine.api import Result
from rulemine.errors import RulemineError
from rulemine.io.spreadsheet import write_csv
from rulemine.results.folder import FILES, files_of_run, replacing_file
from rulemine.results.rule import Rule


def apply_rule(rule: Path, data: Path, out: Path, *, scores: bool) -> str:
    folder = rule if os.path.isdir(rule) else rule.parent
    if os.path.realpath(out) in map(
        os.path.realpath, [rule, data, *(folder / name for name in {*FILES, *files_of_run(folder)})]
    ):
        raise RulemineError(f"--out {out} would overwrite an input or a file of the run. Choose another file.")
    table = _scored(rule, folder, data) if scores else Rule.load(rule).apply(data)
    with replacing_file(out) as staged:
        write_csv(table, staged)
    return f"{table['in_rule'].sum():,} of {len(table):,} rows meet the rule.\nResults: {out}"


def _scored(rule: Path, folder: Path, data: Path) -> pd.DataFrame:
    if rule != folder and (rule.name != "rule.json" or not (folder / "result.json").exists()):
        raise RulemineError(f"--scores needs the result folder, or the rule.json within it, and {rule} is neither.")
    return Result.load(folder).score(data)

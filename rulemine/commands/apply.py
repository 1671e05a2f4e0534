"""`rulemine apply`."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rulemine.errors import RulemineError, warn
from rulemine.kinds.ledgers.recipe import UNREMEMBERED
from rulemine.results import memory
from rulemine.results.findings import CLEARED, CONFIRMED, EARLIER, NEW, findings_of, verdicts_by_key, workbook_sheets
from rulemine.results.folder import FILES, is_among, locked
from rulemine.results.later import Arrival, spec_of_run
from rulemine.results.memory import Memory
from rulemine.results.record import Record
from rulemine.results.rule import Rule
from rulemine.results.scoring import APPLIED_COLUMNS, Applied, score_rows, tested_rows
from rulemine.results.sheets import write_applied
from rulemine.review.labels import Labels, read_labels
from rulemine.spec.paths import locate, matching_files, relative, written_paths

_VERDICTS = "A file of verdicts"


class Found(NamedTuple):
    rows: int  # that somebody should look at
    text: str


def apply_rule(
    rule: Path,
    data: Path,
    out: Path,
    *,
    scores: bool,
    force: bool,
    remember: bool = False,
    reviewed: Sequence[Path] = (),
) -> Found:
    folder = rule if os.path.isdir(rule) else rule.parent
    _refuse_loss(out, folder, [rule, *map(Path, matching_files(Path(), str(data))), *reviewed])
    if remember and not os.access(folder, os.W_OK):
        raise RulemineError(f"--remember keeps the rows in {folder}, which is not a folder that can be written to.")
    with locked(folder) if remember else nullcontext(), warnings.catch_warnings():
        if remember:  # the first of the months, for which that advice is already taken
            warnings.filterwarnings("ignore", UNREMEMBERED)
        applied = _scored(rule, folder, data) if scores else tested_rows(Rule.load(rule), data)
        table, arrival = applied.with_own_columns(), applied.arrival
        meeting = int(table["in_rule"].sum())
        lines = [f"{meeting:,} of {len(table):,} rows meet the rule."]
        if arrival.batch.grid is None:
            if remember or reviewed:
                raise RulemineError("--remember and --reviewed apply to the rule of a table or a ledger.")
            write_applied(table, {"Results": table}, out, APPLIED_COLUMNS, force=force)
            return Found(meeting, "\n".join([*lines, f"Results: {out}"]))

        kept, given = Memory.load(folder), [read_labels(path, _VERDICTS) for path in reviewed]
        of_run = list(_verdict_files(folder, _reviews_of_run(folder)))
        workbooks = _verdict_files(folder, [name for name in kept.workbooks if (folder / name).is_file()])
        kept = replace(kept, verdicts={**kept.verdicts, **verdicts_by_key([*of_run, *workbooks, *given])})
        found = findings_of(arrival, applied.flagged, kept.verdicts, of_run, given)
        table = table.assign(finding=found.state)
        sheets = workbook_sheets(table, arrival, found)
        write_applied(table, sheets, out, {*APPLIED_COLUMNS, *table, *sheets["Findings"]}, force=force)
        lines += _news(found.state, table["in_rule"].to_numpy(bool))
        lines += [f"Looked up in {name} as it is today." for name in arrival.fresh_lookups]
        if remember:
            answered = {
                key: state == CONFIRMED
                for key, state in zip(found.keys, found.state, strict=True)
                if state in (CLEARED, CONFIRMED)
            }
            lines.append(_remember(replace(kept, verdicts={**kept.verdicts, **answered}), arrival, folder, out))
    return Found(len(found.new), "\n".join([*lines, f"Results: {out}"]))


def _refuse_loss(out: Path, folder: Path, inputs: list[Path]) -> None:
    spec, names = spec_of_run(folder), (*FILES, memory.FILE)
    inputs += [locate(folder, path) for path in (written_paths(spec) if spec else ())]
    of_run = os.path.realpath(out.parent) == os.path.realpath(folder) and out.name in names
    if of_run or is_among(out, [*inputs, *(folder / name for name in names)]):
        raise RulemineError(f"--out {out} would overwrite an input or a file of the run. Choose another file.")


def _scored(rule: Path, folder: Path, data: Path) -> Applied:
    if rule != folder and (rule.name != "rule.json" or not (folder / "result.json").exists()):
        raise RulemineError(f"--scores needs the result folder, or the rule.json within it, and {rule} is neither.")
    return score_rows(Record.load(folder), data)


def _reviews_of_run(folder: Path) -> list[str]:
    spec = spec_of_run(folder)
    return list(spec.review.files) if spec and spec.review else []


def _verdict_files(folder: Path, names: Sequence[str]) -> Iterator[Labels]:
    """A slip in an old file must not stop this month's control."""
    for name in names:
        try:
            yield read_labels(locate(folder, name), _VERDICTS)
        except RulemineError as fault:
            warn(f"{fault} Its verdicts were not read, so rows that it clears may be listed again.")


def _news(state: np.ndarray, in_rule: np.ndarray) -> list[str]:
    lines = []
    if beside := np.count_nonzero((state == NEW) & ~in_rule):
        lines.append(f"Listed beside the rule, for failing a test that it lacks beyond chance: {beside:,}.")
    words = {EARLIER: "of earlier data", CLEARED: "cleared", CONFIRMED: "confirmed"}
    old = [f"{count:,} {text}" for word, text in words.items() if (count := np.count_nonzero(state == word))]
    if old or beside:
        lines.append(
            f"New findings: {np.count_nonzero(state == NEW):,}" + (f", beside {', '.join(old)}." if old else ".")
        )
    return lines


def _remember(kept: Memory, arrival: Arrival, folder: Path, out: Path) -> str:
    rows = arrival.own_rows().take(arrival.unseen & ~arrival.batch.dropped)
    workbook = [relative(out, folder)] if out.suffix.lower() == ".xlsx" else []
    kept = replace(
        kept,
        batches=(*kept.batches, rows) if len(rows) else kept.batches,
        workbooks=tuple(dict.fromkeys([*kept.workbooks, *workbook])),
    )
    kept.save(folder)
    return f"Remembered {len(rows):,} new rows in {folder / memory.FILE}, which holds {sum(map(len, kept.batches)):,}."

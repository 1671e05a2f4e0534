"""A first spec from a look at the data, for `rulemine init`."""

import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rulemine.commands.init import guesses
from rulemine.commands.init.experiment import experiment_part
from rulemine.commands.init.hunches import hunch_part
from rulemine.commands.init.layouts import look_at_any_layout, with_label_rows
from rulemine.commands.init.ledger import ledger_part
from rulemine.commands.init.lines import Part, toml
from rulemine.commands.init.look import look_at
from rulemine.commands.init.samples import find_samples
from rulemine.commands.init.studies import results_part, studies_part
from rulemine.commands.init.table import column_lines, missing_lines, words_for_gaps
from rulemine.data import rows
from rulemine.data.stack import stack_files
from rulemine.errors import RulemineError, listing, suggest
from rulemine.io.grid import ROW_NAMES, Grid
from rulemine.io.reading import read_grid
from rulemine.kinds.experiments.sheet import SHEET_COLUMNS
from rulemine.spec.data import DataSpec
from rulemine.spec.paths import matching_files, relative
from rulemine.spec.section import FileFormat

_KINDS = ("conditions", "table", "scores")
_TARGETS = [
    "",
    "[rule]",
    "precision = 0.9  # the share of the rule's objects that should be real",
    "recall = 0.9  # the share of the real objects that the rule should find",
]


def starter_spec(
    paths: Sequence[Path], kind: str | None = None, samples: Path | None = None, folder: Path = Path()
) -> str:
    """A short commented spec, to be kept in `folder`, for one file, a table's files or several studies' results."""
    if kind is not None and kind not in _KINDS:
        raise RulemineError(f"The kind must be one of {listing(_KINDS)}, not '{kind}'.{suggest(kind, _KINDS)}")
    paths = [Path(name) for path in paths for name in matching_files(Path(), str(path))]
    if samples is not None and (len(paths) > 1 or kind not in (None, "conditions")):
        raise RulemineError("--samples goes with one table of measurements, of kind conditions.")
    if len(paths) > 1 and kind == "conditions":
        raise RulemineError(f"Several files are read as one table, or as one study's results each; not as {kind}.")
    if len(paths) > 1 and (kind == "table" or (kind is None and _is_ledger(paths[0]))):
        part = _stacked_files(paths, folder)
    elif len(paths) > 1:
        part = Part(['kind = "scores"']) + studies_part(paths, folder)
    else:
        part = _one_file(paths[0], "conditions" if samples else kind, samples, folder)
    start = ["# `rulemine check` on this file shows how the data are read.", "version = 1", "", "[data]"]
    targets = [] if "[ledger]" in part.sections else _TARGETS
    return "\n".join([*start, *part.keys, *part.sections, *targets, *part.last, ""])


def _is_ledger(path: Path) -> bool:
    with suppress(RulemineError):  # a list of ids, for one, is no table
        return "[ledger]" in ledger_part(look_at(path).grid, None).sections
    return False


def _stacked_files(paths: Sequence[Path], folder: Path) -> Part:
    look = look_at(paths[0])
    grid = stack_files([look.grid, *(read_grid(path, look.stated) for path in paths[1:])])
    key = guesses.table_id(grid)
    start = ['kind = "table"', f"path = {toml([relative(path, folder) for path in paths])}  # stacked; a glob does too"]
    return Part([*start, *look.lines, *_id_lines(grid, key)]) + _table_part(grid, key)


def _one_file(path: Path, kind: str | None, samples: Path | None, folder: Path) -> Part:
    sheet = None
    if samples:
        sheet = relative(samples, folder), read_grid(samples, FileFormat(), SHEET_COLUMNS, any_sheet=True)
    look, reshaped = look_at_any_layout(path, kind, sheet[1] if sheet else None)
    results = results_part(look.grid) if kind in (None, "scores") else None
    labelled = look if reshaped else with_label_rows(look)
    key = labelled.grid.row_names if reshaped else guesses.object_id(labelled.grid)
    measured = find_samples(labelled.grid, {key, labelled.grid.row_names}, by_name=not reshaped)
    if kind is None and reshaped:
        kind = "conditions"
    elif kind is None:
        kind = "scores" if results else guesses.likely_kind(labelled.grid, key, measured)

    if kind == "conditions":
        look, own = labelled, experiment_part(labelled.grid, key, measured, sheet)
    elif kind == "scores":
        own = results or Part(column_lines(look.grid, kind, _others(look.grid, key)))
    else:
        key = guesses.table_id(look.grid)
        own = _table_part(look.grid, key)
    start = [
        f"kind = {toml(kind)}  # or {', '.join(toml(other) for other in _KINDS if other != kind)}",
        f"path = {toml(relative(path, folder))}  # relative to this file",
    ]
    return Part([*start, *look.lines, *_id_lines(look.grid, key)]) + own


def _id_lines(grid: Grid, key: str | None) -> list[str]:
    if key is None:
        return ['# id = "name"  # the column that names the rows; without it they are numbered']
    lines = [] if key == ROW_NAMES else [f"id = {toml(key)}"]
    if not rows.is_key(grid, key):
        lines.append('duplicates = "keep"  # some ids are repeated or empty')
    return lines


def _table_part(grid: Grid, key: str | None) -> Part:
    part = ledger_part(grid, key)
    proposed = tomllib.loads("\n".join([*part.keys, *part.sections]))
    roles = proposed.get("ledger", {})
    if roles:
        numbers = [name for name in map(roles.get, ("amount", "quantity")) if name in grid.columns]
        part += Part(missing_lines({name: words for name in numbers if (words := words_for_gaps(grid, name))}))
    else:
        codes = {*proposed.get("categorical", ()), *proposed.get("annotations", ())}
        part += Part(column_lines(grid, "table", [name for name in _others(grid, key) if name not in codes]))
    data = DataSpec.model_validate({"kind": "table", **tomllib.loads("\n".join(part.keys))})
    return part + hunch_part(grid, data, roles, [key, grid.row_names])


def _others(grid: Grid, key: str | None) -> list[str]:
    return [name for name in grid.columns if name not in (key, grid.row_names)]

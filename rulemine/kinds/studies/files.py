"""One entry of `data.files`: a study's table of results, or its list of ids, as one score for each id."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data import rows
from rulemine.errors import RulemineError, listing
from rulemine.io.frames import read_frame
from rulemine.io.grid import Grid
from rulemine.io.names import find, fold, lower_is_better, matching, require
from rulemine.io.reading import read_grid
from rulemine.spec.data import DataSpec
from rulemine.spec.scores import ScoreFile
from rulemine.spec.section import Cell, FileFormat
from rulemine.spec.text import decode, read_bytes

# What people and programs call a column of ids; R's write.table calls a lone vector x.
_HEADING = re.compile(r"(?i)x|ids?|names?|hits?|symbols?|(gene|protein|probe|feature)s?[-_. ]?(id|name|symbol)?s?")
_SMALLEST_P = 1e-320  # what a p-value of 0 is taken for


@dataclass(frozen=True)
class Study:
    scores: pd.Series  # by id; NaN where the file has the id without a score
    annotations: pd.DataFrame
    dropped: set[str]  # the ids that `drop` names
    ascending: bool
    signed_p: bool  # whether the score is -log10 of a p-value, with the sign of the change
    meaning: str  # of the score, in words
    warnings: list[str]


def read_study_file(path: Path, file: ScoreFile, spec: DataSpec) -> Grid:
    stated = FileFormat(**{key: getattr(file, key) or getattr(spec, key) for key in FileFormat.model_fields})
    listed = read_id_list(path, stated, file.id or spec.id) if file.column is None and file.sign is None else None
    return read_grid(path, stated) if listed is None else listed


def read_id_list(path: Path, stated: FileFormat, heading: str | None) -> Grid | None:
    """A text file with one id on each line, and perhaps a heading; None for any other file."""
    raw = read_bytes(path, path.name)
    decoded = decode(raw, stated.encoding)
    if decoded is None or "\0" in decoded[0]:
        return None
    lines = [line for line in map(str.strip, decoded[0].splitlines()) if line and not line.startswith("#")]
    if _is_table(lines, stated.separator or "\t,;"):
        return None
    ids = [line.strip('"') for line in lines]
    form = "one id on each line"
    if ids and (_HEADING.fullmatch(ids[0]) or fold(ids[0]) == fold(heading or "")):
        form += f", below the heading '{ids.pop(0)}'"
    if not ids:
        raise RulemineError(f"{path.name} lists no id.")
    grid = read_frame(pd.DataFrame({heading or "id": ids}), path.name)
    return replace(grid, understood={"format": form}, sha256=sha256(raw).hexdigest())


def _is_table(lines: list[str], separators: str) -> bool:
    """Whether every line has cells, or most have equally many. A table may have a title, and an id a semicolon."""
    widths = [max(line.count(mark) for mark in separators) for line in lines]
    alike = max(Counter(filter(None, widths)).values(), default=0)
    return alike > 0 and (all(widths) or 2 * alike > len(lines))


def read_study(spec: DataSpec, file: ScoreFile, grid: Grid) -> Study:
    asker = f"The score '{file.name}'"
    named = (file.column, file.sign, file.down)
    score, sign, down = (name and require(name, grid.columns, asker, grid.label) for name in named)
    if score and any(matching(pattern, [file.name]) for pattern in spec.ascending):
        grid = replace(grid, low_ends=frozenset(filter(None, (score, down))))
    key = _id_column(spec, file, grid, [name for name in (score, sign, down) if name])
    dropped = rows.dropped_rows(grid, [rule for rule in spec.drop if find(rule.column, grid.columns)])
    gone, grid = set(grid.trimmed(key)[dropped]), grid.take(~dropped)
    warnings = []
    if not score and (repeated := pd.Index(grid.trimmed(key)).duplicated()).any():
        warnings.append(f"{grid.label} repeats {listing(sorted(set(grid.trimmed(key)[repeated])))}; the first counts.")
        grid = grid.take(~repeated)
    ids = grid.trimmed(key)
    warnings += rows.check_ids(ids, grid, key, keep=spec.duplicates == "keep")

    read = [name for name in (score, sign, down) if name]
    settled = dict.fromkeys(read, _missing(spec, file))
    warnings += [f"{grid.label}: {text}" for text in grid.remarks(read, settled)]
    values, ascending, meaning = _score(spec, file, grid, score, key)
    signed_p = bool(sign or down) and ascending and not (values > 1).any()
    if sign:
        size, meaning = _as_size(values, ascending, meaning, asker)
        values, ascending = size * np.sign(grid.numbers(sign, ())) + 0.0, False
        meaning += f", with the sign of {sign}"
    if down:
        rise, meaning = _as_size(values, ascending, meaning, asker)
        fall, _ = _as_size(_score(spec, file, grid, down, key)[0], ascending, down, asker)
        values, ascending = np.where(np.isnan(rise) | (fall > rise), -fall, rise) + 0.0, False
        meaning += f", or where it is stronger the same of {down} with a minus sign"
    # Repeats of an id are paired across files from the best down.
    merit = np.abs(values) if sign or down else values
    order = np.argsort(merit if ascending else -merit, kind="stable")
    index = rows.made_unique(ids[order])
    wanted = sorted({name for pattern in spec.annotations for name in matching(pattern, grid.columns)})
    text = pd.DataFrame({name: [cell or None for cell in grid.trimmed(name)[order]] for name in wanted}, index)
    return Study(pd.Series(values[order], index), text, gone - set(ids), ascending, signed_p, meaning, warnings)


def _id_column(spec: DataSpec, file: ScoreFile, grid: Grid, taken: list[str]) -> str:
    if len(grid.columns) == 1 and not taken:
        return next(iter(grid.columns))
    # R leaves the ids unnamed, whatever the other files call them.
    unnamed = file.id is None and grid.row_names and not find(spec.id or "", grid.columns)
    key = rows.id_column(spec.model_copy(update={"id": None if unnamed else file.id or spec.id}), grid, taken)
    if key is None:
        raise RulemineError(f"{grid.label} has no evident id column to join by. Set `id` for '{file.name}'.")
    return key


def _score(spec: DataSpec, file: ScoreFile, grid: Grid, column: str | None, key: str) -> tuple[np.ndarray, bool, str]:
    """The values, whether lower is better, and what they are."""
    if not file.ranked:
        return np.ones(len(grid)), False, "1 for a member of the set"
    if column is None:
        if numeric := [name for name in grid.columns if name != key and grid.is_numeric(name)]:
            raise RulemineError(
                f"{grid.label} has numbers in {listing(numeric)}. For '{file.name}', set `column` to the one that "
                "holds the score, or `ranked = false` if the ids are a set."
            )
        return np.arange(1.0, len(grid) + 1), True, "the place in the list"
    values = grid.numbers(column, _missing(spec, file))
    named = any(matching(pattern, [file.name]) for pattern in spec.ascending)
    p_values = lower_is_better(column) and not ((values < 0) | (values > 1)).any() and "rank" not in column.casefold()
    return values, named or p_values, column


def _missing(spec: DataSpec, file: ScoreFile) -> list[Cell]:
    return [value for name, values in spec.missing.items() if matching(name, [file.name]) for value in values]


def _as_size(values: np.ndarray, ascending: bool, meaning: str, asker: str) -> tuple[np.ndarray, str]:
    """A score that grows from zero with the evidence, so that it can take a sign."""
    if not ascending:
        return np.abs(values), meaning
    if (values < 0).any():
        raise RulemineError(f"{asker} has two sides and is `ascending`, so {meaning} must hold p-values or ranks.")
    if not (values > 1).any():
        return -np.log10(np.maximum(values, _SMALLEST_P)), f"-log10 of {meaning}"
    shares = (values + 1) / (np.nanmax(values) + 2)
    return -np.log10(shares), f"-log10 of {meaning} as a share of its largest value"

"""One entry of `data.files`: a study's table of results, or its list of ids, as a score for each row."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr

from rulemine.data import rows
from rulemine.data.identity import counts_rows
from rulemine.errors import RulemineError, listing
from rulemine.io import cells
from rulemine.io.frames import read_frame
from rulemine.io.grid import Grid
from rulemine.io.names import find, fold, lower_is_better, matching, require
from rulemine.io.reading import read_grid
from rulemine.kinds.studies.effects import Z_95
from rulemine.spec.data import DataSpec
from rulemine.spec.scores import ScoreFile
from rulemine.spec.section import Cell, FileFormat
from rulemine.spec.text import decode, read_bytes

# What people and programs call a column of ids; R's write.table calls a lone vector x.
_HEADING = re.compile(r"(?i)x|ids?|names?|hits?|symbols?|(gene|protein|probe|feature)s?[-_. ]?(id|name|symbol)?s?")
_ID_WORD = re.compile(r"(?i:gene(?!r)|symbol|protein|probe|entrez|ensembl|accession|(^|[-_. ])id$)|[a-z]I[Dd]$")
_PROSE = re.compile(r"(?i)title|descr|function|sequence|synonym|alias|length|type")
_INFINITE = {f"{mark}{word}": -1 if mark == "-" else 1 for mark in ("", "+", "-") for word in ("inf", "infinity")}
SMALLEST_P = 1e-320  # what a p-value of 0 is taken for
_NO_ID = {*cells.GAPS, "-", "--", "---", ".", "?", "None"}  # what tools write for a probe without a gene
_LONGEST_TABLE = 100_000  # rows of one study's results. Codes such as Entrez's go far beyond
_MOST_GROUPS = 200  # comparisons in one file
_SURE_OF_GROUPS = 7.0  # repeats that chance would have put in one group; it gives none once in 1,000 times
_DISTINCT = 0.3  # of a column's cells, for it to hold ids: a gene has a few probes, and some probes have no gene


@dataclass(frozen=True)
class Study:
    """Rows go from the best down. Ids are as typed, and may be repeated; "" is none."""

    ids: np.ndarray
    numbers: pd.DataFrame  # `score`, and `effect` and `error` where the spec names them
    annotations: pd.DataFrame
    dropped: np.ndarray  # the ids that `drop` names
    ascending: bool
    signed: bool
    p_values: bool  # whether the score is a p-value, or if it is signed -log10 of one
    meaning: str  # of the score, in words
    warnings: list[str]


@dataclass(frozen=True)
class _Score:
    values: np.ndarray
    ascending: bool
    meaning: str
    signed: bool = False
    p_values: bool = False


def read_study_file(path: Path, file: ScoreFile, spec: DataSpec) -> Grid:
    stated = FileFormat(**{key: getattr(file, key) or getattr(spec, key) for key in FileFormat.model_fields})
    listed = read_id_list(path, stated, file.id or spec.id) if file.only_ids and file.sign is None else None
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
    file = _as_spelled(file, grid)
    read = [name for name in (file.column, file.down, file.sign, file.effect, file.error, file.statistic) if name]
    read = list(dict.fromkeys([*read, *(file.interval or ())]))
    if file.column and _is_named(file, spec.ascending):
        grid = replace(grid, low_ends=frozenset(filter(None, (file.column, file.down))))
    key, grid = _id_column(spec, file, grid, read), _one_comparison(file, grid)
    dropped = rows.dropped_rows(grid, [rule for rule in spec.drop if find(rule.column, grid.columns)])
    gone, grid = _ids(grid, key)[dropped], grid.take(~dropped)
    ids = _ids(grid, key)
    if not (ids != "").any():
        raise RulemineError(f"{grid.label} has no id in column '{key}'. Set `id` for '{file.name}'.")
    if not file.only_ids and spec.duplicates != "keep" and (group := stacking_column(grid, key)):
        raise RulemineError(f"{stacked(grid, group)} Give each its own entry in data.files, with {where(grid, group)}.")
    warnings = rows.check_ids(pd.unique(ids[ids != ""]), grid, key, keep=True)
    warnings += [f"{grid.label}: {text}" for text in grid.remarks(read, dict.fromkeys(read, _missing(spec, file)))]

    effects = _effects(file, grid, _missing(spec, file))
    score = _with_sides(spec, file, grid, _score(spec, file, grid, key, effects))
    numbers = pd.DataFrame({"score": score.values, **effects})
    if file.reversed:
        if not score.signed:
            raise RulemineError(f"'{file.name}' is `reversed`, but its score has no side. Give its `sign`.")
        sided = numbers.columns.difference(["error"])
        numbers[sided] = 0.0 - numbers[sided]
    if file.sign and file.ranked and not (score.values < 0).any():
        warnings.append(f"{grid.label} has no fall: '{file.sign}' is never below 0. A ratio needs its logarithm.")
    if effects and (unusable := int((numbers["effect"].isna() & numbers["score"].notna()).sum())):
        warnings.append(f"{grid.label} has {unusable:,} rows without a finite effect and error; they are not pooled.")
    merit = np.abs(score.values) if score.signed else score.values
    order = np.argsort(merit if score.ascending else -merit, kind="stable")
    wanted = sorted({name for pattern in spec.annotations for name in matching(pattern, grid.columns)})
    text = pd.DataFrame({name: [cell or None for cell in grid.trimmed(name)] for name in wanted}, numbers.index)
    return Study(
        ids=ids[order],
        numbers=numbers.iloc[order],
        annotations=text.iloc[order],
        dropped=gone[gone != ""],
        ascending=score.ascending,
        signed=score.signed,
        p_values=score.p_values,
        meaning=score.meaning + ", reversed" * file.reversed,
        warnings=warnings,
    )


def _as_spelled(file: ScoreFile, grid: Grid) -> ScoreFile:
    """The entry with the file's own names for its columns."""

    def spelled(name: str) -> str:
        return require(name, grid.columns, f"The score '{file.name}'", grid.label)

    named = {key: getattr(file, key) for key in ("column", "sign", "down", "effect", "error", "statistic")}
    update: dict[str, object] = {key: spelled(name) for key, name in named.items() if name}
    update["interval"] = file.interval and list(map(spelled, file.interval))
    update["where"] = {spelled(name): value for name, value in file.where.items()}
    return file.model_copy(update=update)


def _is_named(file: ScoreFile, patterns: list[str]) -> bool:
    return any(matching(pattern, [file.name]) for pattern in patterns)


def _one_comparison(file: ScoreFile, grid: Grid) -> Grid:
    for name, value in file.where.items():
        if not (chosen := grid.holds(name, [value])).any():
            held = listing(pd.unique(grid.trimmed(name)))
            raise RulemineError(f"For '{file.name}', no row of {grid.label} has '{value}' in '{name}'; it has {held}.")
        grid = grid.take(chosen)
    return grid


def _ids(grid: Grid, key: str) -> np.ndarray:
    ids = grid.trimmed(key)
    blank = _NO_ID - {"nan"} if (ids == "nan").sum() == 1 else _NO_ID  # a fly has a gene of that name
    return np.array(["" if cell in blank else cell for cell in ids], object)


def id_candidates(grid: Grid) -> list[str]:
    """The columns that could name the objects, the likeliest first: text or named codes, mostly different."""

    def could_be(name: str) -> bool:
        codes = bool(_ID_WORD.search(name)) and not (np.nan_to_num(grid.parse(name)[0]) % 1).any()
        if grid.is_numeric(name) and not (codes if name != grid.row_names else not _numbers_rows(grid, name)):
            return False
        return len(set(_ids(grid, name)) - {""}) >= _DISTINCT * len(grid) or bool(_HEADING.fullmatch(name))

    found = [name for name in grid.columns if could_be(name)]
    return sorted(
        found, key=lambda name: (name != grid.row_names, bool(_PROSE.search(name)), not _ID_WORD.search(name))
    )


def _numbers_rows(grid: Grid, name: str) -> bool:
    """R keeps a row's number when it sorts or filters a table, so the numbers may be in any order."""
    return grid.is_numeric(name) and np.nanmax(grid.parse(name)[0]) <= max(len(grid), _LONGEST_TABLE)


def _id_column(spec: DataSpec, file: ScoreFile, grid: Grid, taken: list[str]) -> str:
    if len(grid.columns) == 1 and not taken:
        return next(iter(grid.columns))
    # R leaves the ids unnamed, whatever the other files call them.
    unnamed = file.id is None and grid.row_names and not find(spec.id or "", grid.columns)
    stated = None if unnamed else file.id or spec.id
    key = rows.id_column(spec.model_copy(update={"id": stated}), grid, taken)
    if stated is None and key not in (candidates := [name for name in id_candidates(grid) if name not in taken]):
        counted = key is not None and key == grid.row_names and counts_rows(grid, key)
        key = next(iter(candidates), None if counted else key)
        if key is None and counted:
            raise RulemineError(
                f"{grid.label} has only row numbers to join by. Save it with its ids; or, if a row's number means the "
                f"same in every file, set id = \"{grid.row_names}\" for '{file.name}'."
            )
    if key is None:
        raise RulemineError(f"{grid.label} has no evident id column to join by. Set `id` for '{file.name}'.")
    return key


def stacking_column(grid: Grid, key: str) -> str | None:
    """The column that tells apart several comparisons in one file: ids repeat, but never within one of its values."""
    ids = pd.Series(_ids(grid, key))
    repeated = (ids.duplicated(keep=False) & (ids != "")).to_numpy()
    pairs = (ids[repeated].value_counts() - 1).sum()
    for name, column in grid.columns.items():
        codes, groups = pd.factorize(column[repeated], use_na_sentinel=False)
        telling = 1 < len(groups) <= min(_MOST_GROUPS, pairs / _SURE_OF_GROUPS)
        if telling and not pd.MultiIndex.from_arrays([ids[repeated], codes]).has_duplicates:
            return name
    return None


def stacked(grid: Grid, group: str) -> str:
    values = listing(pd.unique(grid.trimmed(group)), 4)
    return f"{grid.label} holds several comparisons, which the column '{group}' tells apart: {values}."


def where(grid: Grid, group: str) -> str:
    return f'where = {{ "{group}" = "{grid.trimmed(group)[0]}" }}'


@np.errstate(divide="ignore", invalid="ignore")
def _effects(file: ScoreFile, grid: Grid, missing: list[Cell]) -> dict[str, np.ndarray]:
    """`effect` and its standard `error`; both are NaN where either is unusable."""
    if file.effect is None:
        return {}
    effect = grid.numbers(file.effect, missing)
    if file.interval:
        low, high = (grid.numbers(end, missing) for end in file.interval)
        error = np.abs(high - low) / (2 * Z_95)
    elif file.statistic:
        error = np.abs(effect / grid.numbers(file.statistic, missing))
    else:
        error = grid.numbers(str(file.error), missing)
    if (error < 0).any():
        raise RulemineError(f"{grid.cell(str(file.error), int((error < 0).argmax()))}, which is no standard error.")
    usable = np.isfinite(effect + error) & (error > 0)
    return {"effect": np.where(usable, effect, np.nan), "error": np.where(usable, error, np.nan)}


def _score(spec: DataSpec, file: ScoreFile, grid: Grid, key: str, effects: dict[str, np.ndarray]) -> _Score:
    if not file.ranked:
        return _Score(np.ones(len(grid)), False, "1 for a member of the set")
    if file.column:
        return _column_score(spec, file, grid, file.column)
    if effects:
        p_values = 2 * ndtr(-np.abs(effects["effect"] / effects["error"]))
        return _Score(p_values, True, f"the p-value of {file.effect} over its error", p_values=True)
    if numeric := [name for name in grid.columns if name not in (key, grid.row_names) and grid.is_numeric(name)]:
        raise RulemineError(
            f"{grid.label} has numbers in {listing(numeric)}. For '{file.name}', set `column` to the one that "
            "holds the score, or `ranked = false` if the ids are a set."
        )
    return _Score(np.cumsum(~pd.Index(grid.trimmed(key)).duplicated()).astype(float), True, "the place in the list")


def _column_score(spec: DataSpec, file: ScoreFile, grid: Grid, column: str) -> _Score:
    values = grid.numbers(column, _missing(spec, file))
    p_values = lower_is_better(column) and not ((values < 0) | (values > 1)).any() and "rank" not in column.casefold()
    return _Score(values, p_values or _is_named(file, spec.ascending), column, p_values=p_values)


def _with_sides(spec: DataSpec, file: ScoreFile, grid: Grid, score: _Score) -> _Score:
    """Above zero for a rise and below it for a fall, where the entry tells them apart."""
    sign = file.sign or file.effect
    if not (file.down or sign):
        return replace(score, signed=_is_named(file, spec.signed) and not score.ascending)
    size, meaning = _as_size(score, file)
    if file.down:
        fall, _ = _as_size(replace(_column_score(spec, file, grid, file.down), ascending=score.ascending), file)
        values = np.where(np.isnan(size) | (fall > size), -fall, size)
        meaning += f", or where it is stronger the same of {file.down} with a minus sign"
    else:
        values, meaning = size * _signs(grid, str(sign)), f"{meaning}, with the sign of {sign}"
    p_values = score.ascending and not (score.values > 1).any()
    return _Score(values + 0.0, False, meaning, signed=True, p_values=p_values)


def _signs(grid: Grid, name: str) -> np.ndarray:
    """An infinite change, as from a count of zero, is a gap among numbers but has a side."""
    signs = np.sign(grid.numbers(name))
    if (gaps := np.isnan(signs)).any():
        signs[gaps] = [_INFINITE.get(cell.lower(), np.nan) for cell in grid.trimmed(name)[gaps]]
    return signs


def _missing(spec: DataSpec, file: ScoreFile) -> list[Cell]:
    return [value for name, values in spec.missing.items() if matching(name, [file.name]) for value in values]


def _as_size(score: _Score, file: ScoreFile) -> tuple[np.ndarray, str]:
    """A score that grows from zero with the evidence, so that it can take a sign."""
    values, meaning = score.values, score.meaning
    if not score.ascending:
        return np.abs(values), meaning
    if (values < 0).any():
        raise RulemineError(
            f"The score '{file.name}' has two sides and is `ascending`, so {meaning} must hold p-values or ranks."
        )
    if not (values > 1).any():
        return -np.log10(np.maximum(values, SMALLEST_P)), f"-log10 of {meaning}"
    shares = (values + 1) / (np.nanmax(values) + 2)
    return -np.log10(shares), f"-log10 of {meaning} as a share of its largest value"

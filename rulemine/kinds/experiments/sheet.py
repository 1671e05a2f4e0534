"""The sample sheet: which columns of the data are samples, and what is known of each."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError, listing
from rulemine.io.cells import GAPS
from rulemine.io.grid import Grid
from rulemine.io.names import find, fold, require
from rulemine.kinds.experiments.matching import match_samples
from rulemine.spec.design import DesignSpec

SHEET_COLUMNS = ("sample", "condition")
LIKE_PAIRS = re.compile(r"pair|subject|patient|donor|individual|participant|animal|mouse|cell.?line|block", re.I)
LIKE_SAMPLES = re.compile(
    r"bio.*(rep|sample)|^rep(licate)?([-_. ]?(id|no|nr|number))?$|specimen|culture|extract$|(source|sample).?(id|name)",
    re.I,
)
LIKE_RUNS = re.compile(r"tech|run|inject|lane|fraction|file|order|date|acqui", re.I)
LIKE_BATCHES = re.compile(r"batch|plate|flow.?cell|library.?type|plex", re.I)
# Batch 3 is no further from batch 1 than batch 2 is.
_NUMBERED_GROUPS = re.compile(
    rf"(.*[-_. ])?({LIKE_PAIRS.pattern}|{LIKE_BATCHES.pattern})[-_. ]?(id|no|nr|number)?", re.I
)
_LIKE_REPEATS = re.compile(r"^rep|measure", re.I)
_NO_GROUP = GAPS - {"null", "NULL"}  # a null mutant is a condition

Value = str | float | None  # a level, a number, or a gap


@dataclass(frozen=True)
class Sheet:
    """`columns[name][sample]` for each column that `keys` names, with the samples in the order listed."""

    samples: tuple[str, ...]
    keys: DesignSpec  # with every column under the sheet's own spelling
    columns: dict[str, dict[str, Value]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


def sample_names(grid: Grid, keys: DesignSpec) -> list[str]:
    """Names to look for in the data's header. Before the data is read, the first column is the best guess."""
    return list(grid.trimmed(_named_sample_column(grid, keys) or next(iter(grid.columns))))


def read_sheet(grid: Grid, keys: DesignSpec, data_columns: Collection[str], data_label: str) -> Sheet:
    """The sheet under the data's spelling of the samples. Lines that repeat a sample, one for each lane, count once."""
    keys, notes = _resolved(grid, keys, data_columns)
    assert keys.sample is not None
    listed = _filled(grid, keys.sample, ("",))
    column_of = match_samples(list(dict.fromkeys(listed)), data_columns, grid.label, data_label)
    columns = {}
    for name in keys.columns():
        values, more = _values(grid, name, keys)
        notes += more
        columns[name] = {column_of[sample]: value for sample, value in zip(listed, values, strict=True)}
        for sample, value in zip(listed, values, strict=True):
            if columns[name][column_of[sample]] != value:
                raise RulemineError(
                    f"{grid.label} lists the sample '{sample}' more than once, on "
                    f"{grid.places(np.array(listed) == sample)}, and they differ in '{name}'."
                )
    notes += _unused_columns(grid, keys)
    return Sheet(tuple(column_of.values()), keys, columns, (*grid.warnings, *notes))


def group_columns(grid: Grid, sample: str) -> list[str]:
    """The columns that could be conditions: they give each sample one of two or more groups with replicates."""
    samples, found = grid.trimmed(sample), []
    for name in grid.columns:
        sizes = group_sizes(samples, map(fold, grid.trimmed(name)))
        if sizes.total() == len(set(samples)) and len(sizes) > 1 and min(sizes.values()) > 1 and "" not in sizes:
            found.append(name)
    return found


def group_sizes(samples: Iterable[str], groups: Iterable[str]) -> Counter[str]:
    """How many samples each group has. Lines that repeat a sample in its group count once."""
    return Counter(group for _, group in set(zip(samples, groups, strict=True)))


def sample_column(grid: Grid, keys: DesignSpec, data_columns: Collection[str]) -> str:
    """The column that the spec or the default names; failing that, the first that lists columns of the data.

    One that mostly does is taken last, so that reading the sheet names the lines that do not.
    """
    if named := _named_sample_column(grid, keys):
        return named
    for name in grid.columns:
        try:
            match_samples(list(dict.fromkeys(grid.trimmed(name))), data_columns, "", "")
        except RulemineError:
            continue
        return name
    known = set(map(fold, data_columns))
    for name in grid.columns:
        listed = set(map(fold, grid.trimmed(name)))
        if 2 * len(listed & known) > len(listed):
            return name
    raise RulemineError(
        f"A sample sheet needs the column 'sample', or design.sample to name another, but no column of {grid.label} "
        f"lists columns of the data. It has {listing(grid.columns, most=12)}."
    )


def _named_sample_column(grid: Grid, keys: DesignSpec) -> str | None:
    if keys.sample is not None:
        return require(keys.sample, grid.columns, "design.sample", grid.label)
    return find("sample", grid.columns) or grid.row_names


def _resolved(grid: Grid, keys: DesignSpec, data_columns: Collection[str]) -> tuple[DesignSpec, list[str]]:
    """The keys with their defaults filled in, and a warning if the column of conditions had to be inferred."""

    def spelled(key: str, name: str | None) -> str | None:
        return None if name is None else require(name, grid.columns, f"design.{key}", grid.label)

    named = {
        key: spelled(key, getattr(keys, key)) for key in ("condition", "block", "slope", "interaction", "replicate")
    }
    adjust = list(dict.fromkeys(spelled("adjust", name) for name in keys.adjust))
    keys = keys.model_copy(update={**named, "adjust": adjust, "sample": sample_column(grid, keys, data_columns)})
    block = find("block", grid.columns)
    if keys.block is None and block and block not in keys.columns() and not GAPS.issuperset(grid.trimmed(block)):
        keys = keys.model_copy(update={"block": block})
    if keys.slope is not None or keys.condition is not None:
        return keys, []
    if (condition := find("condition", grid.columns)) and condition not in keys.columns():
        return keys.model_copy(update={"condition": condition}), []
    candidates = [name for name in group_columns(grid, str(keys.sample)) if name not in keys.columns()]
    if len(candidates) != 1 or LIKE_PAIRS.search(candidates[0]) or LIKE_BATCHES.search(candidates[0]):
        raise RulemineError(
            f"A sample sheet needs the column 'condition', but {grid.label} has {listing(grid.columns, most=12)}. "
            "Name the one that holds the conditions in design.condition, or a column of numbers in design.slope."
        )
    note = (
        f"{grid.label} has no column 'condition', so '{candidates[0]}', the only one that groups the samples, was "
        "taken for it. Set design.condition to confirm that."
    )
    return keys.model_copy(update={"condition": candidates[0]}), [note]


def _values(grid: Grid, name: str, keys: DesignSpec) -> tuple[list[Value], list[str]]:
    """A column's value on each line, and warnings about it."""
    if name == keys.slope:
        return _numbers(grid, name), []
    if name in keys.adjust and grid.is_numeric(name):
        numbers = _numbers(grid, name)
        known = [number for number in numbers if isinstance(number, float)]
        are_labels = all(number.is_integer() for number in known) and 2 * len(set(known)) <= len(known)
        if not (are_labels and _NUMBERED_GROUPS.fullmatch(name)):
            return numbers, []
    if name == keys.condition:
        _filled(grid, name, _NO_GROUP)
    return _levels(grid, name)


def _filled(grid: Grid, name: str, gaps: Collection[str]) -> list[str]:
    cells = grid.trimmed(name)
    if (empty := np.array([cell in gaps for cell in cells])).any():
        raise RulemineError(
            f"{grid.label} has no '{name}' on {grid.places(empty)}. "
            "Fill it in, or remove the line to leave that sample out."
        )
    return list(cells)


def _numbers(grid: Grid, name: str) -> list[Value]:
    numbers, words = grid.parse(name)
    if words.any():
        raise RulemineError(
            f"{grid.cell(name, int(words.argmax()))}, which is not a number. Correct it, or empty the cell if the "
            "value is unknown."
        )
    return [float(number) if np.isfinite(number) else None for number in numbers]


def _levels(grid: Grid, column: str) -> tuple[list[Value], list[str]]:
    """Names that differ only in letter case or spacing get their usual spelling."""
    names = grid.trimmed(column)
    counts = Counter(name for name in names if name not in _NO_GROUP)
    by_fold = {fold(name): name for name in sorted(counts, key=lambda name: (counts[name], name))}
    usual = {name: by_fold[fold(name)] for name in counts}
    if len(by_fold) == 1 and min(counts.values()) > 1:  # genotypes such as AA, Aa and aa
        usual = {name: name for name in counts}
    notes = [
        f"{grid.label}: the {column} '{name}' was read as '{usual[name]}'. If they differ, rename one."
        for name in sorted(counts)
        if name != usual[name]
    ]
    return [usual.get(name) for name in names], notes


def _unused_columns(grid: Grid, keys: DesignSpec) -> list[str]:
    notes, samples = [], len(set(grid.trimmed(str(keys.sample))))
    for name in grid.columns:
        named_so = LIKE_PAIRS.search(name) or LIKE_BATCHES.search(name)
        if named_so and name not in keys.columns() and 1 < len(set(grid.trimmed(name))) < samples:
            key = "block" if LIKE_PAIRS.search(name) else "adjust"
            notes.append(f"{grid.label}: column '{name}' is not used. Give it as design.{key} to score net of it.")
    if keys.replicate is None and keys.block is None and (runs := replicate_column(grid, keys, LIKE_SAMPLES)):
        notes.append(
            f"{grid.label}: several runs share a '{runs}', yet each counts as a sample of its own. If they measure one "
            f'sample again, the list will hold false rows: set design.replicate = "{runs}".'
        )
    return notes


def replicate_column(grid: Grid, keys: DesignSpec, like: re.Pattern[str]) -> str | None:
    """A column so named whose values each have several runs, which differ in nothing but how they were measured."""
    lines = pd.DataFrame({name: grid.trimmed(name) for name in grid.columns}).drop_duplicates(str(keys.sample))
    asked = [name for name in (keys.condition, keys.slope, keys.interaction) if name is not None]
    for name in filter(like.search, grid.columns):
        if not asked or name in (keys.sample, *asked) or LIKE_RUNS.search(name) or lines[name].isin(GAPS).any():
            continue
        groups, runs = lines.groupby([*asked, name]), [LIKE_RUNS, LIKE_BATCHES, _LIKE_REPEATS]
        others = [own for own in grid.columns if own not in (*asked, name) and not any(way.search(own) for way in runs)]
        # Another factor, such as a time, groups the samples and differs among those that share a replicate's number.
        factors = [own for own in others if 2 * lines[own].nunique() <= len(lines) and groups[own].nunique().max() > 1]
        if groups.ngroups < len(lines) and not factors and lines.groupby(asked)[name].nunique().min() > 1:
            return name
    return None

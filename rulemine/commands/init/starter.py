"""A first spec from a look at the data, for `rulemine init`."""

import json
import re
from pathlib import Path

from rulemine.commands.init import guesses
from rulemine.data import rows
from rulemine.data.columns import numeric_column
from rulemine.errors import RulemineError, listing, suggest
from rulemine.io.grid import ROW_NAMES, AmbiguousFileError, Grid
from rulemine.io.names import find, lower_is_better
from rulemine.io.reading import read_grid
from rulemine.kinds.conditions.measurements import likely_scale
from rulemine.spec.data import DataSpec
from rulemine.spec.section import FileFormat

_KINDS = ("conditions", "table", "scores")
_MAXQUANT_FLAGS = ("Reverse", "Potential contaminant", "Contaminant", "Only identified by site")
_LABEL = re.compile(r"symbol|gene.?name|description|protein.?name", re.IGNORECASE)
_FOOTER = """
[rule]
precision = 0.9  # the share of the rule's objects that should be real
recall = 0.9  # the share of the real objects that the rule should find
"""


def starter_spec(path: Path, kind: str | None = None) -> str:
    """A short commented spec for the file at `path`; the kind is guessed unless given."""
    if kind is not None and kind not in _KINDS:
        raise RulemineError(f"The kind must be one of {listing(_KINDS)}, not '{kind}'.{suggest(kind, _KINDS)}")
    grid, stated = _look(Path(path))
    first = rows.id_column(DataSpec(kind="scores"), grid)
    samples = guesses.sample_columns(grid, first)
    kind = kind or guesses.likely_kind(grid, first, samples)
    key = guesses.table_id(grid) if kind == "table" else first or guesses.id_by_name(grid)

    lines = [
        "# `rulemine check` on this file shows how the data are read.",
        "version = 1",
        "",
        "[data]",
        f"kind = {_toml(kind)}  # or {', '.join(_toml(other) for other in _KINDS if other != kind)}",
        f"path = {_toml(Path(path).absolute().as_posix())}  # or relative to this file",
        *stated,
    ]
    if key is None:
        lines.append('# id = "name"  # the column that names the rows; without it they are numbered')
    elif key != ROW_NAMES:
        lines.append(f"id = {_toml(key)}")
    if key is not None and not rows.is_key(grid, key):
        lines.append('duplicates = "keep"  # some ids are repeated or empty')
    if kind == "conditions":
        lines += _conditions(grid, key, [name for name in samples if name != key])
    else:
        lines += _columns(grid, kind, [name for name in grid.columns if name not in (key, grid.row_names)])
    return "\n".join([*lines, _FOOTER])


def _look(path: Path) -> tuple[Grid, list[str]]:
    """The file, and a line for each key that it needs. Without a spec, the user has nowhere else to set one."""
    stated = FileFormat()
    lines: list[str] = []
    while True:
        try:
            grid = read_grid(path, stated)
            for name in filter(grid.is_numeric, grid.columns if grid.decimal is None else ()):
                grid.parse(name)
            return grid, lines
        except AmbiguousFileError as fault:
            stated = stated.model_copy(update={fault.key: fault.guess})
            lines += [_comment(f"Check this guess. {fault}"), f"{fault.key} = {_toml(fault.guess)}"]


def _comment(text: str) -> str:
    return "# " + re.sub(r"[\x00-\x1f\x7f]", " ", text)


def _toml(value: object) -> str:
    """JSON's strings and arrays are TOML's too."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _conditions(grid: Grid, key: str | None, samples: list[str]) -> list[str]:
    lines = []
    text = [name for name in grid.columns if name not in (key, grid.row_names) and not grid.is_numeric(name)]
    if labels := sorted(filter(_LABEL.search, text), key=lambda name: not re.search("(?i)gene|symbol", name)):
        lines.append(f"annotations = {_toml(labels[:3])}  # carried to the outputs; the first labels the rows")
    drops = [(flag, ["+"]) for name in _MAXQUANT_FLAGS if (flag := find(name, grid.columns))]
    if key is not None and (summaries := [name for name in grid.text(key) if name in rows.COUNTER_SUMMARIES]):
        drops.append((key, summaries))
    if drops:
        lines += ["drop = [", *(f"    {{ column = {_toml(c)}, in = {_toml(v)} }}," for c, v in drops), "]"]
    maxquant = bool(samples) and samples[0].startswith(guesses.MAXQUANT_SAMPLES)
    scale = likely_scale(guesses.first_values(grid, samples))
    scale = "intensity" if maxquant and scale == "counts" else scale
    lines.append(f'values = "{scale}"  # "log", "counts", or "intensity" (unlogged, 0 is missing)')

    lines += ["", "# Each condition's columns, as names or globs. The first condition is the reference."]
    if groups := guesses.sample_groups(samples):
        columns = [name for name in grid.columns if name != key]
        lines += ["# These were guessed from the column names; check them.", "[data.conditions]"]
        return lines + [
            f"{_key(name)} = {_toml(guesses.short_patterns(group, columns))}" for name, group in groups.items()
        ]
    lines += [f"# Fill these in from {_toml(samples[:40])}{' and more' * (len(samples) > 40)}.", "[data.conditions]"]
    return [*lines, "control = []", "treated = []"]


def _columns(grid: Grid, kind: str, names: list[str]) -> list[str]:
    lines, numeric, mixed = [], [], []
    for name in names:
        try:
            if numeric_column(grid, name, ()):
                numeric.append(name)
        except RulemineError as fault:
            mixed.append(name)
            lines.append(_comment(str(fault)))
    if mixed:
        lines.append(f"exclude = {_toml(mixed)}  # remove a name once its column is settled")
    else:
        lines.append("# exclude = []  # columns not to use, such as labels known afterwards")
    example = _key(numeric[0] if numeric else "column")
    if kind == "scores":
        return [*lines, f"ascending = {_toml(list(filter(lower_is_better, numeric)))}  # scores where lower is better"]
    return [
        *lines,
        f"# missing = {{ {example} = [-1] }}  # values that mean unknown",
        f'# suspect = {{ {example} = "high" }}  # what you know: "high", "low" or a list of categories',
    ]

"""A first spec from a look at the data, for `rulemine init`."""

import re
from collections.abc import Sequence
from pathlib import Path

from rulemine.commands.init import guesses
from rulemine.commands.init.lines import comment, toml, toml_key
from rulemine.commands.init.look import look_at
from rulemine.data import rows
from rulemine.data.columns import numeric_column
from rulemine.errors import RulemineError, listing, suggest
from rulemine.io.grid import ROW_NAMES, Grid
from rulemine.io.names import find, lower_is_better
from rulemine.kinds.conditions.measurements import likely_scale
from rulemine.spec.data import DataSpec

_KINDS = ("conditions", "table", "scores")
_MAXQUANT_FLAGS = ("Reverse", "Potential contaminant", "Contaminant", "Only identified by site")
_LABEL = re.compile(r"symbol|gene.?name|description|protein.?name", re.IGNORECASE)
_FOOTER = """
[rule]
precision = 0.9  # the share of the rule's objects that should be real
recall = 0.9  # the share of the real objects that the rule should find
"""


def starter_spec(paths: Sequence[Path], kind: str | None = None, samples: Path | None = None) -> str:
    """A short commented spec for the files at `paths`; the kind is guessed unless given."""
    (path,) = [paths] if isinstance(paths, Path) else paths
    if kind is not None and kind not in _KINDS:
        raise RulemineError(f"The kind must be one of {listing(_KINDS)}, not '{kind}'.{suggest(kind, _KINDS)}")
    look = look_at(path)
    grid, stated = look.grid, look.lines
    first = rows.id_column(DataSpec(kind="scores"), grid)
    measured = guesses.sample_columns(grid, first)
    kind = kind or guesses.likely_kind(grid, first, measured)
    key = guesses.table_id(grid) if kind == "table" else first or guesses.id_by_name(grid)

    lines = [
        "# `rulemine check` on this file shows how the data are read.",
        "version = 1",
        "",
        "[data]",
        f"kind = {toml(kind)}  # or {', '.join(toml(other) for other in _KINDS if other != kind)}",
        f"path = {toml(Path(path).absolute().as_posix())}  # or relative to this file",
        *stated,
    ]
    if key is None:
        lines.append('# id = "name"  # the column that names the rows; without it they are numbered')
    elif key != ROW_NAMES:
        lines.append(f"id = {toml(key)}")
    if key is not None and not rows.is_key(grid, key):
        lines.append('duplicates = "keep"  # some ids are repeated or empty')
    if kind == "conditions":
        lines += _conditions(grid, key, [name for name in measured if name != key])
    else:
        lines += _columns(grid, kind, [name for name in grid.columns if name not in (key, grid.row_names)])
    return "\n".join([*lines, _FOOTER])


def _conditions(grid: Grid, key: str | None, samples: list[str]) -> list[str]:
    lines = []
    text = [name for name in grid.columns if name not in (key, grid.row_names) and not grid.is_numeric(name)]
    if labels := sorted(filter(_LABEL.search, text), key=lambda name: not re.search("(?i)gene|symbol", name)):
        lines.append(f"annotations = {toml(labels[:3])}  # carried to the outputs; the first labels the rows")
    drops = [(flag, ["+"]) for name in _MAXQUANT_FLAGS if (flag := find(name, grid.columns))]
    if key is not None and (summaries := [name for name in grid.text(key) if name in rows.COUNTER_SUMMARIES]):
        drops.append((key, summaries))
    if drops:
        lines += ["drop = [", *(f"    {{ column = {toml(c)}, in = {toml(v)} }}," for c, v in drops), "]"]
    maxquant = bool(samples) and samples[0].startswith(guesses.MAXQUANT_SAMPLES)
    scale = likely_scale(guesses.first_values(grid, samples))
    scale = "intensity" if maxquant and scale == "counts" else scale
    lines.append(f'values = "{scale}"  # "log", "counts", or "intensity" (unlogged, 0 is missing)')

    lines += ["", "# Each condition's columns, as names or globs. The first condition is the reference."]
    if groups := guesses.sample_groups(samples):
        columns = [name for name in grid.columns if name != key]
        lines += ["# These were guessed from the column names; check them.", "[data.conditions]"]
        return lines + [
            f"{toml_key(name)} = {toml(guesses.short_patterns(group, columns))}" for name, group in groups.items()
        ]
    lines += [f"# Fill these in from {toml(samples[:40])}{' and more' * (len(samples) > 40)}.", "[data.conditions]"]
    return [*lines, "control = []", "treated = []"]


def _columns(grid: Grid, kind: str, names: list[str]) -> list[str]:
    lines, numeric, mixed = [], [], []
    for name in names:
        try:
            if numeric_column(grid, name, ()):
                numeric.append(name)
        except RulemineError as fault:
            mixed.append(name)
            lines.append(comment(str(fault)))
    if mixed:
        lines.append(f"exclude = {toml(mixed)}  # remove a name once its column is settled")
    else:
        lines.append("# exclude = []  # columns not to use, such as labels known afterwards")
    example = toml_key(numeric[0] if numeric else "column")
    if kind == "scores":
        return [*lines, f"ascending = {toml(list(filter(lower_is_better, numeric)))}  # scores where lower is better"]
    return [
        *lines,
        f"# missing = {{ {example} = [-1] }}  # values that mean unknown",
        f'# suspect = {{ {example} = "high" }}  # what you know: "high", "low" or a list of categories',
    ]

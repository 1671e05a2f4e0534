"""The keys of the first spec for a table of features or scores."""

import pandas as pd

from rulemine.commands.init.lines import comment, toml, toml_key
from rulemine.data.columns import numeric_column
from rulemine.errors import RulemineError
from rulemine.io.grid import Grid
from rulemine.io.names import lower_is_better

_MOST_WORDS = 5  # different ones in a column; more are not ways of saying "unknown"


def words_for_gaps(grid: Grid, name: str) -> list[str]:
    """The few words in a column of numbers. One with a digit may be a mistyped number, and then none is a gap."""
    words = grid.parse(name)[1]
    found = sorted({cell.strip() for cell in pd.unique(grid.text(name)[words])}) if words.any() else []
    return found if len(found) <= _MOST_WORDS and not any(map(str.isdigit, "".join(found))) else []


def missing_lines(missing: dict[str, list[str]]) -> list[str]:
    if not missing:
        return []
    return ["# Check this guess. These words stand among numbers, and are read as gaps.", f"missing = {toml(missing)}"]


def column_lines(grid: Grid, kind: str, names: list[str]) -> list[str]:
    """No column is excluded: a run that stops and names one is better than a run without it."""
    lines, numeric, missing = [], [], {}
    for name in names:
        try:
            if numeric_column(grid, name, ()):
                numeric.append(name)
        except RulemineError as fault:
            if words := words_for_gaps(grid, name):
                missing[name] = words
                numeric.append(name)
            else:
                lines.append(comment(f"Settle this before a run. {fault}"))
    lines += missing_lines(missing)
    lines.append("# exclude = []  # columns not to use, such as labels known afterwards")
    if kind == "scores":
        return [*lines, f"ascending = {toml(list(filter(lower_is_better, numeric)))}  # scores where lower is better"]
    example = toml_key(numeric[0] if numeric else "column")
    if not missing:
        lines.append(f"# missing = {{ {example} = [-1] }}  # values that mean unknown")
    return [*lines, f'# suspect = {{ {example} = "high" }}  # what you know: "high", "low" or a list of categories']

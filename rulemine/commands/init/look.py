"""A file read without a spec, and the keys that it took to read it."""

from dataclasses import dataclass
from pathlib import Path

from rulemine.commands.init.lines import comment, toml
from rulemine.data.columns import is_date
from rulemine.io.grid import AmbiguousFileError, Grid
from rulemine.io.reading import read_grid
from rulemine.spec.section import FileFormat


@dataclass(frozen=True)
class Look:
    grid: Grid
    stated: FileFormat  # the keys that were guessed
    lines: list[str]  # the same as TOML, each under a comment


class TooWideError(AmbiguousFileError):
    """The file has more columns than a table may have, so it can only be read with its samples in rows."""

    def __init__(self, fault: AmbiguousFileError, stated: FileFormat, lines: list[str]) -> None:
        super().__init__(str(fault))
        self.stated, self.lines = stated, lines


def look_at(path: Path) -> Look:
    """Read a file, and guess each key that it needs. Without a spec, the user has nowhere else to set one."""
    stated = FileFormat()
    lines: list[str] = []
    while True:
        try:
            grid = read_grid(path, stated)
            for name in filter(grid.is_numeric, grid.columns if grid.decimal is None else ()):
                grid.parse(name)
            break
        except AmbiguousFileError as fault:
            if fault.key == "layout":
                raise TooWideError(fault, stated, lines) from None
            stated = stated.model_copy(update={fault.key: fault.guess})
            lines.append(comment(f"Check this guess. {fault}"))
            if fault.key != "column_names":
                lines.append(f"{fault.key} = {toml(fault.guess)}")
    if stated.column_names:
        stated = stated.model_copy(update={"column_names": _telling_names(grid)})
        lines.append(f"column_names = {toml(stated.column_names)}  # made up; give your own, and use them below")
        grid = read_grid(path, stated)
    return Look(grid, stated, lines)


def _telling_names(grid: Grid) -> list[str]:
    """The made-up names, but for a statement's date and amount."""
    dates = [name for name in grid.columns if is_date(grid.text(name)[0])]
    numbers = [name for name in grid.columns if grid.is_numeric(name) and (grid.parse(name)[0] % 1 > 0).any()]
    better = {dates[0]: "date"} if dates else {}
    if dates and len(numbers) == 1:
        better[numbers[0]] = "amount"
    return [better.get(name, name) for name in grid.columns]

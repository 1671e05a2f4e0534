"""A file read without a spec, and the keys that it took to read it."""

from dataclasses import dataclass
from pathlib import Path

from rulemine.commands.init.lines import comment, toml
from rulemine.io.grid import AmbiguousFileError, Grid
from rulemine.io.reading import read_grid
from rulemine.spec.section import FileFormat


@dataclass(frozen=True)
class Look:
    grid: Grid
    stated: FileFormat  # the keys that were guessed
    lines: list[str]  # the same as TOML, each under a comment


def look_at(path: Path) -> Look:
    """Read a file, and guess each key that it needs. Without a spec, the user has nowhere else to set one."""
    stated = FileFormat()
    lines: list[str] = []
    while True:
        try:
            grid = read_grid(path, stated)
            for name in filter(grid.is_numeric, grid.columns if grid.decimal is None else ()):
                grid.parse(name)
            return Look(grid, stated, lines)
        except AmbiguousFileError as fault:
            stated = stated.model_copy(update={fault.key: fault.guess})
            lines += [comment(f"Check this guess. {fault}"), f"{fault.key} = {toml(fault.guess)}"]

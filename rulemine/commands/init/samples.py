"""Which columns of a table of genes or proteins are samples, and how their names group them."""

import re
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from rulemine.io.grid import Grid
from rulemine.io.names import fold, matching, natural
from rulemine.kinds.experiments.sheet import group_columns

_CHANNEL = r"(?:F\d+: )?(?:\d{3}[NC]?, )?(?:(?:Sample|Control), ?)?"
# What programs call a quantity, the one best suited to a comparison first, and the `values` that it has.
_QUANTITIES = {
    r"(?:max)?lfq[ ._]intensity|maxlfq": "intensity",  # MaxQuant, FragPipe, DIA-NN
    r"reporter[ .]intensity[ .]corrected": "intensity",
    rf"abundances? \(normali[sz]ed\):? ?{_CHANNEL}": "intensity",  # Proteome Discoverer
    rf"abundance: ?{_CHANNEL}": "intensity",
    r"pg\.(?:ms2)?quantity": "intensity",  # Spectronaut
    r"(?<!unique )(?<!total )(?<!razor )intensity(?![ .]count)": "intensity",
    r"(?:total|razor) intensity": "intensity",
    r"(?:peak )?area": "intensity",
    r"abundance(?! ratio)": "intensity",
    r"ibaq(?! peptides)": "intensity",
    r"(?<!unique )(?<!total )(?:spectral|ms/ms)[ .]count|#? ?psms?|#spec": "counts",
    r"(?<!spectral )(?:(?:raw|read|expected|est)[ ._]?)?counts?|numreads": "counts",
    r"tpm|[fr]pkm|cpm": "intensity",
}
_DETAIL = re.compile(
    r"chr|start|end|strand|(effective_?)?length|width|n\.(\w+\.)?sequences|pg\.(?!(ms2)?quantity)\w+|m/?z|rt|mass"
    r"|(row)?(m/z|retentiontime)"
)
_RUN_FILE = re.compile(r"^\[\d+\] |^.*[/\\](?=.)|\.(raw|d|wiff2?|mzml|dia|htrms|bam)$", re.IGNORECASE)
_DATE_IN_FRONT = re.compile(r"^\d{6,8}[-_ ](\d+[-_ ])*(?=\D)")
_CONTROL = re.compile(r"(control|ctl|ctrl|wt|wild.?type|untreated|normal|mock|vehicle|dmso|healthy)\b", re.IGNORECASE)
FEWEST_SAMPLES = 4  # two conditions of two
_OTHER_QUANTITY = 30  # times in the typical value; libraries and runs of one experiment differ by less than 10
_FIRST_ROWS = 20_000  # enough to see a column's scale


@dataclass(frozen=True)
class Samples:
    names: dict[str, str]  # each column, and what is left of its name without the quantity and the folders
    scale: str | None = None  # what the quantity's name says of `values`


def find_samples(grid: Grid, not_samples: set[str | None], *, by_name: bool) -> Samples:
    """The columns of numbers; `by_name`, only those of one quantity where the file has several for each sample."""
    numeric = [name for name in grid.columns if name not in not_samples and grid.is_numeric(name)]
    if grouped := described_samples(grid):
        numeric = [name for name in numeric if name in grouped]
    if not by_name:
        return Samples({name: _run_name(name) for name in numeric})
    for quantity, scale in _QUANTITIES.items():
        pattern = re.compile(rf"(?<![a-z])(?:{quantity})(?!(?<=[a-z])[a-z])", re.IGNORECASE)  # as whole words
        rests = {name: pattern.sub("", name).strip(" _.:-") for name in numeric if pattern.search(name)}
        names = {name: _run_name(rest) for name, rest in rests.items() if fold(rest) not in ("", "combined", "total")}
        if len(names) >= FEWEST_SAMPLES:
            return Samples(names, scale)
    runs = [name for name in numeric if re.search(r"\.(raw|d|wiff2?|mzml|dia)$", name, re.IGNORECASE)]
    if len(runs) >= FEWEST_SAMPLES:
        return Samples({name: _run_name(name) for name in runs}, "intensity")
    return Samples({name: _run_name(name) for name in numeric if not _DETAIL.fullmatch(fold(name))})


def described_samples(grid: Grid) -> list[str]:
    """The samples, if the file itself puts them into groups."""
    sheet = grid.sheet
    if sheet is None or not group_columns(sheet, str(sheet.row_names)):
        return []
    return list(sheet.text(str(sheet.row_names)))


def preferred_quantity(names: list[str]) -> str | None:
    """Of a long table's columns of numbers, the one whose name says that it is the measurement."""
    patterns = [*_QUANTITIES, "expression|value|signal|conc"]
    return next((name for pattern in patterns for name in names if re.search(pattern, name, re.IGNORECASE)), None)


def _run_name(name: str) -> str:
    return _DATE_IN_FRONT.sub("", _RUN_FILE.sub("", name)) or name


def first_values(grid: Grid, names: list[str]) -> np.ndarray:
    first = grid.take(slice(_FIRST_ROWS))
    return np.array([first.parse(name)[0] for name in names])


def on_one_scale(grid: Grid, samples: Samples) -> Samples:
    """Under names that we do not know, two quantities show as two equal sets of columns far apart: the larger stay."""
    names = list(samples.names)
    if len(names) < 2 * FEWEST_SAMPLES:
        return samples
    levels = np.array([np.median(row[row > 0]) if (row > 0).any() else 1.0 for row in first_values(grid, names)])
    ordered = np.sort(levels)
    jumps = np.flatnonzero(ordered[1:] / _OTHER_QUANTITY > ordered[:-1])
    high = [name for name, level in zip(names, levels, strict=True) if len(jumps) and level > ordered[jumps[-1]]]
    if len(high) < FEWEST_SAMPLES or len(names) % len(high):
        return samples
    return Samples({name: samples.names[name] for name in high}, samples.scale)


def sample_groups(samples: Samples) -> dict[str, list[str]]:
    """The columns by their names less the replicate's number, if that gives two or more groups with replicates."""
    shared = re.sub(r"[^-_./\\ ]*$", "", _common_start(list(samples.names.values())))
    ending = re.sub(r"^[^-_. ]*", "", _common_start([name[::-1] for name in samples.names.values()])[::-1])
    names = {column: name.removeprefix(shared).removesuffix(ending) for column, name in samples.names.items()}
    for stem in (_without_replicate, _without_numbers, _first_word):
        groups: dict[str, list[str]] = {}
        for column, name in names.items():
            groups.setdefault(stem(name), []).append(column)
        if len(groups) > 1 and min(map(len, groups.values())) > 1 and all(groups):
            return {name: groups[name] for name in sorted(groups, key=lambda n: (not _CONTROL.match(n), natural(n)))}
    return {}


def _without_replicate(name: str) -> str:
    found = re.match(r"(.+?)[-_. ]*(?:rep|r(?<![a-z]r))?[-_. ]*\d+(?:\.\D*)?$", name, re.IGNORECASE)
    return found[1] if found else name


def _without_numbers(name: str) -> str:
    """Instruments number their runs: 029_WT_1, 034_KO_1."""
    return _without_replicate(re.sub(r"(?:^|(?<=[-_. ]))\d+[-_. ]", "", name))


def _first_word(name: str) -> str:
    return re.split(r"[-_. ]", name)[0]


def _common_start(names: list[str]) -> str:
    return "".join(same[0] for same in takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False)))


def short_patterns(group: list[str], columns: list[str]) -> list[str]:
    """One glob if it matches just these columns, or else their names."""
    prefix = _common_start(group)
    globs = (f"{start}*" for start in (prefix.rstrip("0123456789"), prefix))
    return next(([glob] for glob in globs if matching(glob, columns) == group), group)


def shared_glob(group: list[str], columns: list[str]) -> str | None:
    """A glob from how the names start and end, if beside them it matches only columns of totals."""
    start = re.sub(r"[^-_. ]*$", "", _common_start(group))
    end = re.sub(r"^[^-_. ]*", "", _common_start([name[::-1] for name in group])[::-1])
    glob = f"{start}*{end}"
    return glob if len(group) <= len(matching(glob, columns)) < min(2 * len(group), len(columns)) else None

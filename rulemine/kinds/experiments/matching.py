"""Which column of the data each name in a sample sheet stands for."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from rulemine.errors import RulemineError, listing, suggest
from rulemine.io.names import find, fold


def match_samples(samples: Sequence[str], columns: Collection[str], sheet: str, data: str) -> dict[str, str]:
    """Each sample's column: the one of its name or, where no sample has such, the one that is its file."""
    column_of = {sample: column for sample in samples if (column := find(sample, columns)) is not None}
    if not column_of:
        column_of = _by_path(samples, columns)
    if absent := [sample for sample in samples if sample not in column_of]:
        spare = [column for column in columns if column not in column_of.values()]
        message = f"{sheet} lists samples that are not columns of {data}: {listing(absent)}."
        if spare:
            message += f" The columns that it does not list are {listing(spare)}."
        if near := suggest(absent[0], _most_alike(absent[0], spare)):
            message += f" For '{absent[0]}':{near}"
        raise RulemineError(message)
    if twice := [column for column, count in Counter(column_of.values()).items() if count > 1]:
        raise RulemineError(f"{sheet} lists the sample {listing(twice)} more than once, in different spellings.")
    return column_of


def _by_path(samples: Sequence[str], columns: Collection[str]) -> dict[str, str]:
    """Tools head a column with the run's file, or with its name between words of their own; sheets list files too."""
    found = {}
    for sample in samples:
        files = [column for column in columns if _is_file_of(sample, column) or _is_file_of(column, sample)]
        fitting = files or [column for column in columns if _is_word_in(sample, column)]
        if sample and len(fitting) == 1:
            found[sample] = fitting[0]
    return found


def _is_file_of(name: str, path: str) -> bool:
    """Whether the path ends in a file of this name, whatever its extensions."""
    file = re.split(r"[/\\]", fold(path).rstrip("/\\"))[-1]
    return bool(re.fullmatch(re.escape(fold(name)) + r"(\.[a-z]\w*)*", file))


def _is_word_in(name: str, column: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", column, re.IGNORECASE))


def _most_alike(sample: str, columns: list[str]) -> list[str]:
    """R turns A-1 into A.1 and 1a into X1a."""

    def letters(name: str) -> str:
        return "".join(filter(str.isalnum, fold(name)))

    same = [column for column in columns if letters(column) in (letters(sample), f"x{letters(sample)}")]
    return same or [column for column in columns if letters(sample) in letters(column)] or columns

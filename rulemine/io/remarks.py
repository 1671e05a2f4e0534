"""Warnings about cells among numbers that took some interpreting."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from rulemine.errors import listing
from rulemine.io import cells, marks
from rulemine.spec.section import Cell


def remarks(
    columns: Mapping[str, np.ndarray], missing: Mapping[str, Sequence[Cell]], low_ends: Collection[str]
) -> list[str]:
    """On the marks and currencies in columns of numbers, as typed. `missing` settles a mark."""
    read_as: dict[str, Counter[str]] = {}
    notes = []
    for name, column in columns.items():
        odd = Counter(cell.strip() for cell in column[~cells.are_plain(column)])
        for cell, count in odd.items():
            if marks.is_mark(cell) and cells.number(cell) is None and cell not in missing.get(name, ()):
                kept = marks.stands_for(cell, small_is_extreme=name in low_ends)
                read_as.setdefault("their bound" if kept else "gaps", Counter())[cell] += count
        units = {money.unit for cell in odd if (money := cells.as_amount(cell)) and money.unit}
        if len(units) > 1:
            notes.append(
                f"Column '{name}' mixes {listing(sorted(units))}. The numbers are compared unconverted, or within each "
                "currency if ledger.currency names this column."
            )
    for reading, marked in sorted(read_as.items()):
        subject = "1 cell among numbers was" if marked.total() == 1 else f"{marked.total():,} cells among numbers were"
        notes.append(f"{subject} read as {reading}: {listing(sorted(marked), most=3)}.")
    return notes

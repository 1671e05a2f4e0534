"""Documents that stand in several rows, one for each line."""

from typing import NamedTuple

import numpy as np

from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.entries import Entries

_NEARLY_ALL = 0.9  # of the documents with several lines. Equal lines are common, but not in nine of ten


class Lines(NamedTuple):
    """For each row."""

    first: np.ndarray  # the row of its document's first line
    total: np.ndarray  # of its document
    repeats_total: bool  # whether the file writes that total on every line


def lines_of(entries: Entries, entity: np.ndarray, amount: np.ndarray, batch: np.ndarray, ids: np.ndarray) -> Lines:
    """The lines of one entity, document and day belong together. A line that comes again starts another entry."""
    rows, line = np.arange(len(amount)), entries.line
    unnumbered = np.where((entries.document.codes < 0) | (line.codes < 0), rows, -1)
    document = groups.codes(entity, entries.document.codes, entries.day, entries.currency.codes, unnumbered)
    own_line = groups.codes(document, line.codes)
    several = groups.firsts(document) & (groups.total(document, groups.firsts(own_line)) > 1)
    equal = groups.total(document, groups.firsts(groups.codes(document, amount))) == 1
    repeats_total = bool(several.any() and equal[several].mean() >= _NEARLY_ALL)
    if repeats_total:
        document = groups.codes(document, amount)
        own_line = groups.codes(document, line.codes)

    width = np.array([*map(len, line.levels), 0])[line.codes]  # so that line 2 comes before line 10
    order = np.lexsort((ids.astype(str), batch, amount < 0, line.codes, width))
    copy = np.empty_like(rows)
    copy[order] = groups.places(own_line[order])
    if repeats_total:  # a document was entered as often as its rarest line; other repeats are equal lines
        copy %= groups.quantile(document, groups.total(own_line), rows >= 0, 0).astype(int)
    entry = groups.codes(document, copy)
    leading = order[groups.firsts(entry[order])]
    first = np.empty_like(rows)
    first[entry[leading]] = leading
    first = first[entry]
    if repeats_total:
        return Lines(first, amount[first], True)
    net, debits = (groups.total(entry, np.nan_to_num(part)).round(4) for part in (amount, np.fmax(amount, 0)))
    # The lines of a journal entry cancel out, and its size is that of one side.
    return Lines(first, np.where(groups.total(entry) == 1, amount, np.where(net == 0, debits, net)), False)

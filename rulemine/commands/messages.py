"""Warnings, which the command line prints to standard error."""

import warnings
from collections.abc import Iterable

from rulemine.notes import Note


def warn(notes: Iterable[Note]) -> None:
    for note in notes:
        warnings.warn(note.text, stacklevel=2)

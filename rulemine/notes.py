"""What a run has to say beside its figures."""

from collections.abc import Iterable
from typing import NamedTuple

from rulemine.errors import warn


class Note(NamedTuple):
    """A warning, or the reason for a scorer's weight. Code tests `code`; only people read `text`."""

    code: str
    text: str
    share: float | None = None  # the percentage in the text, by which otherwise equal notes differ
    plain: str = ""  # where the text names keys of the spec: the same for a reader who has no spec


def tell(notes: Iterable[Note]) -> None:
    """Give the notes as warnings, which the command line prints to standard error."""
    warn(*(note.text for note in notes))

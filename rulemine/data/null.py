"""What a null provides: data as it would look without a class of interest."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rulemine.data.view import View
from rulemine.notes import Note


@dataclass(frozen=True, eq=False, kw_only=True)
class Null:
    """`count` samples, each a function of the seed and its index alone, so that none needs to be kept."""

    count: int
    description: str
    # Whether row i of a sample is made from object i of the data, so that positives can be left out of a count.
    paired: bool = False
    widening: float = 1.0
    notes: tuple[Note, ...] = ()

    def sample(self, index: int, size: int) -> View:
        """One sample. A null that draws its rows draws `size` of them; the others have a size of their own."""
        raise NotImplementedError

    def narrow(self) -> Self:
        """This null without its widening."""
        return self

    def without(self, positives: np.ndarray) -> Self:
        """This null, fitted again without the objects in the mask."""
        return self

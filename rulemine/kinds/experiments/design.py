"""The linear model of an experiment: what is tested, and what it is tested net of."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

Question = Literal["groups", "slope", "interaction"]

# Columns are indicators or numbers scaled to a range of one, so a direction this short is rounding error.
_NEGLIGIBLE = 1e-7


@dataclass(frozen=True, eq=False)
class Design:
    """Each row of the data is fitted as: a level for each block + `covariates` + `tested`.

    The coefficient of a tested column is a log2 change: of a condition from the reference, across the whole range
    of a number, or of such a change between two levels of the interaction's column.
    """

    question: Question
    conditions: tuple[str, ...]  # the reference first; none under a slope
    labels: np.ndarray  # each sample's position in `conditions`; zero under a slope
    compared: int  # the first so many conditions are compared, and the others only lend their variance
    comparisons: tuple[str, ...]  # a name for each tested column
    tested: np.ndarray  # [sample, comparison]
    covariates: np.ndarray  # [sample, column]
    blocks: np.ndarray  # each sample's block; all zero without blocks
    strata: np.ndarray  # samples trade places only within these
    subject: str  # completes "differ ...", such as "between ALL and AML"
    block_names: tuple[str, ...] = ()
    repeated: bool = False  # whether each block is one subject, measured repeatedly under one condition
    least_change: float = 0.0  # log2; a smaller change is not of interest
    # Rules of format 1 were cut on standard errors that ignore the blocks, and have to go on selecting the same rows.
    errors_ignore_blocks: bool = False

    @classmethod
    def of_groups(cls, conditions: tuple[str, ...], labels: np.ndarray, blocks: np.ndarray | None = None) -> Self:
        """Every condition against the first, with nothing else in the model but blocks."""
        blocks = np.zeros(len(labels), np.int64) if blocks is None else blocks
        between = " and ".join(conditions) if len(conditions) == 2 else f"the {len(conditions)} conditions"
        return cls(
            question="groups",
            conditions=conditions,
            labels=labels,
            compared=len(conditions),
            comparisons=conditions[1:],
            tested=indicators(labels, len(conditions))[:, 1:],
            covariates=np.empty((len(labels), 0)),
            blocks=blocks,
            strata=blocks,
            subject=f"between {between}",
        )

    @property
    def plain(self) -> bool:
        """Whether the model is the conditions' means and no more."""
        return self.question == "groups" and not self.covariates.size and not self.blocks.any()

    @property
    def in_question(self) -> np.ndarray:
        """Which samples belong to the conditions that are compared."""
        return self.labels < max(self.compared, 1)

    def take(self, samples: np.ndarray) -> Self:
        """The design of these samples, in this order."""
        return replace(
            self,
            labels=self.labels[samples],
            tested=self.tested[samples],
            covariates=self.covariates[samples],
            blocks=self.blocks[samples],
            strata=self.strata[samples],
        )

    def untested(self) -> Self:
        """The model without the tested columns."""
        return replace(self, comparisons=(), tested=self.tested[:, :0])

    def without_blocks(self) -> Self:
        lenders = np.where(self.in_question, 0, self.labels)
        return replace(self, blocks=np.zeros_like(self.blocks), strata=lenders, block_names=(), repeated=False)

    def of_subjects(self) -> Self:
        """The design in which a subject's repeated measures are one sample: their mean."""
        if not self.repeated:
            return self
        firsts = np.unique(self.blocks, return_index=True)[1]
        return replace(self.take(firsts).without_blocks(), covariates=self._block_means(self.covariates))

    def within_blocks(self, columns: np.ndarray) -> np.ndarray:
        """`columns[sample, column]` less their means in each block."""
        return columns - self._block_means(columns)[self.blocks]

    def _block_means(self, columns: np.ndarray) -> np.ndarray:
        sums = np.zeros((self.blocks.max() + 1, columns.shape[1]))
        np.add.at(sums, self.blocks, columns)
        return sums / np.maximum(np.bincount(self.blocks), 1)[:, None]

    def basis(self) -> np.ndarray:
        """Orthonormal columns that span what the covariates and the tested columns add to the blocks."""
        columns = self.within_blocks(np.hstack([self.covariates, self.tested]))
        directions, lengths, _ = np.linalg.svd(columns, full_matrices=False)
        return directions[:, lengths > _NEGLIGIBLE]

    def testable(self) -> int:
        """How many of the tested columns can be told from the rest of the model."""
        return self.basis().shape[1] - self.untested().basis().shape[1]

    def residual_df(self) -> int:
        return len(self.labels) - len(np.unique(self.blocks)) - self.basis().shape[1]


def indicators(codes: np.ndarray, levels: int) -> np.ndarray:
    """`[sample, level]`: one where the sample has the level."""
    return (codes[:, None] == np.arange(levels)).astype(float)

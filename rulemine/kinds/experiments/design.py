"""The linear model of an experiment: what is tested, and what it is tested net of."""

from collections.abc import Sequence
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
    of a number, or of such a change between two levels of the interaction's column. The comparisons are those
    coefficients, or with `pairs` differences between them.
    """

    question: Question
    conditions: tuple[str, ...]  # the reference first; none under a slope
    labels: np.ndarray  # each sample's position in `conditions`; zero under a slope
    compared: int  # the first so many conditions are compared, and the others only lend their variance
    comparisons: tuple[str, ...]  # their names
    tested: np.ndarray  # [sample, column]
    covariates: np.ndarray  # [sample, column]
    blocks: np.ndarray  # each sample's block; all zero without blocks
    strata: np.ndarray  # samples trade places only within these
    subject: str  # completes "differ ...", such as "between ALL and AML"
    block_names: tuple[str, ...] = ()
    repeated: bool = False  # whether each block is one subject, measured repeatedly under one condition
    pairs: tuple[tuple[int, int], ...] = ()  # of conditions: each comparison is its first less its second
    runs: np.ndarray | None = None  # where samples were measured again: which of `run_names` each column measures
    run_names: tuple[str, ...] = ()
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

    @property
    def sides(self) -> tuple[tuple[int, int], ...]:
        """Of groups: each comparison's two conditions."""
        return self.pairs or tuple((label, 0) for label in range(1, self.compared))

    @property
    def contrast_names(self) -> tuple[str, ...]:
        """Of groups with both their conditions, as in "B-A"."""
        if self.question != "groups":
            return self.comparisons
        return tuple(f"{self.conditions[first]}-{self.conditions[second]}" for first, second in self.sides)

    def differences(self, by_condition: np.ndarray) -> np.ndarray:
        """Of groups: `[comparison, ...]` from `[condition, ...]`."""
        return np.array([by_condition[first] - by_condition[second] for first, second in self.sides])

    @property
    def contrasts(self) -> np.ndarray:
        """`[comparison, tested column]`."""
        if not self.pairs:
            return np.eye(self.tested.shape[1])
        return self.differences(np.eye(self.compared)[:, baselines(self.pairs) != np.arange(self.compared)])

    def effects(self, changes: np.ndarray) -> np.ndarray:
        """The tested columns' coefficients that come nearest to `changes[comparison, ...]`."""
        return np.asarray(np.einsum("ac,c...->a...", np.linalg.pinv(self.contrasts), changes))

    @property
    def cells(self) -> np.ndarray:
        """For each sample, a number that it shares with those of its condition, dose or time."""
        return np.unique(np.column_stack([self.labels, self.tested]), axis=0, return_inverse=True)[1].ravel()

    @property
    def subjects(self) -> np.ndarray | None:
        """Which samples are averaged into one; None if each stands for itself."""
        return self.blocks if self.repeated else self.runs

    def take(self, samples: np.ndarray) -> Self:
        """The design of these samples, in this order."""
        return replace(
            self,
            labels=self.labels[samples],
            tested=self.tested[samples],
            covariates=self.covariates[samples],
            blocks=self.blocks[samples],
            strata=self.strata[samples],
            runs=None if self.runs is None else self.runs[samples],
        )

    def untested(self) -> Self:
        """The model without the tested columns."""
        return replace(self, comparisons=(), pairs=(), tested=self.tested[:, :0])

    def of_samples(self) -> Self:
        """The design in which every column is a sample of its own, and a subject is no block."""
        design = replace(self, runs=None, run_names=())
        if not self.repeated:
            return design
        strata = trading_groups(self.labels, self.sides)
        return replace(design, blocks=np.zeros_like(self.blocks), strata=strata, block_names=(), repeated=False)

    def of_subjects(self) -> Self:
        """The design in which a subject's repeated measures, or a sample's runs, are one sample: their mean."""
        if self.subjects is None:
            return self
        firsts = np.unique(self.subjects, return_index=True)[1]
        return replace(self.take(firsts).of_samples(), covariates=_means(self.covariates, self.subjects))

    def with_fewest_columns(self) -> Self:
        """The same model, in which the factor with the most levels is the blocks, which cost a fit nothing."""
        own, blocks = _widest_factor(self.covariates), self.blocks.max() + 1
        if len(own) < max(blocks, 2):
            return self
        levels = (self.covariates[:, own] @ np.arange(1, len(own) + 1)).astype(np.int64)
        others = [np.delete(self.covariates, own, axis=1), indicators(self.blocks, blocks)[:, 1:]]
        return replace(self, blocks=levels, covariates=np.hstack(others))

    def within_blocks(self, columns: np.ndarray) -> np.ndarray:
        """`columns[sample, column]` less their means in each block."""
        return columns - _means(columns, self.blocks)[self.blocks]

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


def baselines(pairs: Sequence[tuple[int, int]]) -> np.ndarray:
    """For each compared condition, the first of those that a chain of comparisons links it to.

    >>> baselines([(1, 0), (3, 2), (3, 4)])
    array([0, 0, 2, 2, 2])
    """
    first = np.arange(np.max(pairs, initial=0) + 1)
    for pair in pairs:
        linked = first[list(pair)]
        first[first == linked.max()] = linked.min()
    return first


def trading_groups(labels: np.ndarray, pairs: Sequence[tuple[int, int]]) -> np.ndarray:
    """Samples trade places among linked conditions. A condition that only lends its variance stays as it is."""
    linked = baselines(pairs)
    return np.r_[linked, np.arange(len(linked), labels.max() + 1)][labels]


def _widest_factor(columns: np.ndarray) -> list[int]:
    """The longest run of indicator columns that share no sample."""
    runs: list[list[int]] = [[]]
    taken = np.zeros(len(columns), bool)
    for place in np.flatnonzero(((columns == 0) | (columns == 1)).all(0)).tolist():
        members = columns[:, place] == 1
        if (taken & members).any():
            runs.append([])
            taken[:] = False
        runs[-1].append(place)
        taken |= members
    return max(runs, key=len)


def _means(columns: np.ndarray, groups: np.ndarray) -> np.ndarray:
    sums = np.zeros((groups.max() + 1, columns.shape[1]))
    np.add.at(sums, groups, columns)
    return sums / np.maximum(np.bincount(groups), 1)[:, None]

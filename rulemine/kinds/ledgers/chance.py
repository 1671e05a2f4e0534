"""The null of a ledger. Whether it holds anything beyond chance has a closed form, so that answer needs no seed."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from rulemine.data.view import evenly
from rulemine.kinds.ledgers.audit import Audit
from rulemine.kinds.ledgers.view import LedgerView
from rulemine.notes import Note
from rulemine.nulls.base import Null
from rulemine.spec.model import Spec

# The level at which a few rows must beat chance. It is below the usual 5% because innocent habits, such as a new
# supplier that bills in hundreds, make tests coincide a little more often than the null has it.
_LEVEL = 0.01
_LIST_LEVEL = 0.5  # the top is as long as the longest list of which chance would give under half
# Such a list is itself beyond chance when it spreads over this many entities: a count that chance puts at 15 reaches
# 30 less than once in a thousand. Entities are counted since the rows of one fail together.
_MANY_ENTITIES = 30
_STEP = 0.05  # points to which rarities are rounded, so that the law of their sum is a convolution
# Without a budget the top ends at the larger of these. Beyond, a real ledger has mostly repeats of petty amounts.
_REVIEWABLE_ROWS, _REVIEWABLE_SHARE = 500, 0.01
_SURVEY_ROWS = 10_000  # in which a test that one row in a thousand fails has a top list
_DESCRIPTION = (
    "Each test's results are dealt to the rows at random. Whether the ledger beats chance is computed apart from "
    "that, for one with the same customs, in which duplicates, splits and large amounts happen only by accident."
)


class Excess(NamedTuple):
    """What the tests find, against what chance would give."""

    beyond_chance: bool
    rows: int  # how long the top of the ranking is


@dataclass(frozen=True, eq=False, kw_only=True)
class LedgerNull(Null):
    """Its samples deal each test's results to the rows at random. They show how far the tests agree by chance."""

    view: LedgerView
    seed: int

    def sample(self, index: int, size: int) -> LedgerView:
        rng, view = np.random.default_rng([self.seed, 4, index]), self.view.take(evenly(self.view.size, size))
        points = {test: rng.permutation(own) for test, own in view.points.items()}
        return replace(view, values=rng.permuted(view.values, axis=1), points=points)


def ledger_null(view: LedgerView, audit: Audit, spec: Spec) -> LedgerNull:
    found, reviewable = excess(audit), max(_REVIEWABLE_ROWS, round(_REVIEWABLE_SHARE * view.size))
    plain = f"About {found.rows:,} rows stand out, which is too many to review, so the list keeps to the best-ranked."
    shortened = found.beyond_chance and found.rows > reviewable and not spec.rule.max_size
    return LedgerNull(
        count=spec.null.samples,
        description=_DESCRIPTION,
        notes=(Note("shortened", f"{plain} rule.max_size sets its length.", plain=plain),) if shortened else (),
        survey_rows=_SURVEY_ROWS,
        fits=False,
        departs=found.beyond_chance,
        findings=min(found.rows, reviewable) if found.beyond_chance else None,
        view=view,
        seed=spec.seed,
    )


def excess(audit: Audit) -> Excess:
    """A row can look bad in a test that has a model of chance, or by failing tests of several topics.

    Each of those is one more try, which Bonferroni's factor pays for. The rows are then counted as Benjamini and
    Hochberg do.
    """
    modelled = [i for i, reading in enumerate(audit.readings) if reading and reading.surprise is not None]
    by_model = 10.0 ** -audit.surprise[modelled].max(0, initial=0).astype(float)
    rarities = np.array([audit.rarity[members].max(0) for members in audit.by_topic()])
    q_values = _q_values(np.minimum(by_model, coincidence(rarities)), len(modelled) + 1)
    widespread = _q_values(by_model, len(modelled)) <= _LIST_LEVEL
    many = len(modelled) > 0 and len(np.unique(audit.book.party[widespread])) >= _MANY_ENTITIES
    rows = int(((q_values <= _LIST_LEVEL) | (widespread & many)).sum())
    return Excess(beyond_chance=bool(many or q_values.min() <= _LEVEL), rows=rows)


def beyond_chance(surprise: np.ndarray, tries: int) -> np.ndarray:
    """Which of some rows one of so many models of chance finds, at the level at which a ledger beats chance."""
    return _q_values(10.0 ** -surprise.astype(float), tries) <= _LEVEL


def coincidence(rarities: np.ndarray) -> np.ndarray:
    """From `[topic, row]`, the chance of so large a sum if each topic's results were dealt to the rows at random."""
    steps = np.round(rarities / _STEP).astype(int)
    law = reduce(np.convolve, (np.bincount(row) / len(row) for row in steps))
    return np.cumsum(law[::-1])[::-1][steps.sum(0)]


def _q_values(chance: np.ndarray, tries: int) -> np.ndarray:
    from scipy.stats import false_discovery_control  # slow to import

    """Most rows have no chance below 1, and only count towards the number of tests."""
    q_values, small = np.ones(len(chance)), tries * chance < 1
    if small.any():
        q_values[small] = false_discovery_control(np.minimum(tries * chance[small] / small.mean(), 1))
    return q_values

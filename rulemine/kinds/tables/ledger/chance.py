"""Whether a ledger holds anything beyond chance. Nothing is drawn at random, so the answer needs no seed."""

from functools import reduce

import numpy as np
from scipy.stats import false_discovery_control

from rulemine.engines.audit.engine import Excess
from rulemine.kinds.tables.ledger.audit import Audit

# The level at which a few rows must beat chance. It is below the usual 5% because innocent habits, such as a new
# supplier that bills in hundreds, make tests coincide a little more often than the null has it.
_LEVEL = 0.01
_LIST_LEVEL = 0.5  # the top is as long as the longest list of which chance would give under half
# Such a list is itself beyond chance when it spreads over this many entities: a count that chance puts at 15 reaches
# 30 less than once in a thousand. Entities are counted since the rows of one fail together.
_MANY_ENTITIES = 30
_STEP = 0.05  # points to which rarities are rounded, so that the law of their sum is a convolution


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


def coincidence(rarities: np.ndarray) -> np.ndarray:
    """From `[topic, row]`, the chance of so large a sum if each topic's results were dealt to the rows at random."""
    steps = np.round(rarities / _STEP).astype(int)
    law = reduce(np.convolve, (np.bincount(row) / len(row) for row in steps))
    return np.cumsum(law[::-1])[::-1][steps.sum(0)]


def _q_values(chance: np.ndarray, tries: int) -> np.ndarray:
    return false_discovery_control(np.minimum(tries * chance, 1))

"""The choice of the rule: which experts vote, at what cuts, and how many votes it takes.

All experts are cut where their evidence is the same, so that one vote is worth as much as another. For every such level
the theory predicts the precision and recall of every k and N from the experts' error rates. No null sample takes part.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rulemine.engines.panel.model import Model
from rulemine.engines.panel.panel import Panel
from rulemine.stats.votes import vote_chances

_LEVELS = 160  # of evidence; from one to the next, the experts' lists grow by some 7%
_PRICE = 1.5  # of a false object, in real ones: a list is lengthened only by objects that are clearly more often right
_COST = 0.005  # of recall, which an expert has to add to be worth the reader's time
_TIE = 0.03  # of the recall; between votes this close, the data cannot tell the better one
_FALLBACK_PRECISIONS = (0.8, 0.7, 0.6, 0.5)  # below a half, a rule would be wrong more often than right


@dataclass(frozen=True)
class Belief:
    """What is known of the class."""

    membership: np.ndarray  # [side, object]: the chance of belonging to it on that side
    shared_outside: float  # the experts' mean correlation among the negatives
    shared_inside: float  # and among the positives

    @property
    def positives(self) -> float:
        return float(self.membership.sum())

    @property
    def alpha(self) -> float:
        return self.membership.shape[1] / self.positives - 1


@dataclass(frozen=True)
class Test:
    """An expert's score at or above a cut; for a signed one, on the side in question."""

    expert: int
    cut: float
    eps_x: float
    eps_y: float


@dataclass(frozen=True)
class Ballot:
    """At least `needed` of the tests hold, on one side. Precision and recall are the theory's."""

    tests: tuple[Test, ...]
    needed: int
    precision: float
    recall: float

    def selects(self, panel: Panel, borrowed: np.ndarray | None = None) -> np.ndarray:
        """`[side, object]`, for the objects or for artificial ones."""
        passed = [panel.sided[:, test.expert] >= test.cut for test in self.tests]
        if borrowed is not None:
            passed = [mask.take(borrowed[test.expert], axis=1) for test, mask in zip(self.tests, passed, strict=True)]
        return np.sum(passed, axis=0) >= self.needed


class Curve:
    """One expert's ROC curve, with the belief in place of labels. Its points are the scores that can be a cut."""

    def __init__(self, expert: int, panel: Panel, model: Model, belief: Belief) -> None:
        scores = panel.sided[:, expert]
        can_pass = ~np.isnan(panel.scores[expert]) & ((scores > 0) | ~panel.signed[expert])
        order = np.argsort(-scores[can_pass], kind="stable")
        ordered = scores[can_pass][order]
        ends = np.flatnonzero(np.r_[ordered[1:] != ordered[:-1], True])
        negative = np.broadcast_to(1 - belief.membership.sum(0), scores.shape)
        self.expert, self.cuts = expert, ordered[ends]
        self.evidence = model.evidence[:, expert][can_pass][order][ends]
        self.eps_x = np.minimum(np.cumsum(negative[can_pass][order])[ends] / negative.sum(), 1)
        self.eps_y = np.maximum(1 - np.cumsum(belief.membership[can_pass][order])[ends] / belief.positives, 0)

    def at(self, level: float) -> Test | None:
        """The test that passes the scores with this much evidence; None if there is no such score."""
        reaching = int(np.searchsorted(-self.evidence, -level, "right"))
        return self._test(reaching - 1) if reaching else None

    def best(self) -> Test:
        """The test that separates the classes best."""
        return self._test(int(np.argmin(self.eps_x + self.eps_y)))

    def _test(self, point: int) -> Test:
        return Test(self.expert, float(self.cuts[point]), float(self.eps_x[point]), float(self.eps_y[point]))


@dataclass(frozen=True)
class _Candidate:
    ballot: Ballot
    level: float  # of evidence at the cuts; at 0 each test separates the classes best
    size: int  # on the data
    precision: float  # the lower of the theory's and the belief's
    recall: float

    def gain(self) -> float:
        return self.recall * (1 - _PRICE * (1 / self.precision - 1)) - _COST * len(self.ballot.tests)


def choose(
    panel: Panel, curves: list[Curve], belief: Belief, *, precision: float, recall: float, max_size: int | None
) -> Ballot | None:
    """The best vote at the precision asked for, or failing that at the highest lower one that has a vote."""
    lowest = min(precision, *_FALLBACK_PRECISIONS)
    candidates = [c for level in _levels(curves) for c in _candidates(panel, curves, level, belief, lowest)]
    candidates = [c for c in candidates if c.size <= (max_size or panel.size)]
    for least in [precision, *(p for p in _FALLBACK_PRECISIONS if p < precision)]:
        precise = [c for c in candidates if c.precision >= least]
        if precise:
            complete = [c for c in precise if c.recall >= recall]
            return _best(complete or precise)
    return None


def _best(candidates: list[_Candidate]) -> Ballot:
    """Of votes that do equally well, the one whose cuts separate best: its tests mean most by themselves."""
    best = max(candidates, key=_Candidate.gain)
    least, voters = best.gain() - _TIE * best.recall, len(best.ballot.tests)
    rivals = [c for c in candidates if c.gain() >= least and len(c.ballot.tests) == voters]
    return min(rivals, key=lambda c: abs(c.level)).ballot


def _levels(curves: list[Curve]) -> list[float]:
    pooled = np.sort(np.concatenate([curve.evidence for curve in curves]))[::-1]
    return np.unique(pooled[np.geomspace(1, len(pooled), _LEVELS).astype(int) - 1]).tolist()


def _candidates(panel: Panel, curves: list[Curve], level: float, belief: Belief, lowest: float) -> Iterator[_Candidate]:
    """The theory is rough for experts that are not independent, so a vote must also hold up on the objects it lists."""
    reached = [test for curve in curves if (test := curve.at(level))]
    tests = tuple(sorted(reached, key=lambda test: test.eps_x + test.eps_y))
    recall = vote_chances(np.array([1 - test.eps_y for test in tests]), belief.shared_inside)
    false = vote_chances(np.array([test.eps_x for test in tests]), belief.shared_outside) * len(panel.sided)
    precision = recall / np.maximum(recall + belief.alpha * false, np.finfo(float).tiny)
    votes, membership = np.zeros(panel.sided[:, 0].shape, np.intp), belief.membership.sum(0)
    for n, test in enumerate(tests):
        votes += panel.sided[:, test.expert] >= test.cut
        most = votes.max(0)
        size, real = (np.cumsum(np.bincount(most, weights, n + 2)[:0:-1])[::-1] for weights in (None, membership))
        for k in np.flatnonzero((real >= 1) & (precision[n, : n + 1] >= lowest)).tolist():
            ballot = Ballot(tests[: n + 1], k + 1, float(precision[n, k]), float(recall[n, k]))
            lower = min(ballot.precision, real[k] / size[k]), min(ballot.recall, real[k] / belief.positives)
            yield _Candidate(ballot, level, int(size[k]), *lower)

"""What verdicts teach: the weight of each block of scorers and, for records, which rows are like the confirmed ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit, log_expit

from rulemine.data.view import View, checkable_columns, evenly
from rulemine.inference.classes import Found
from rulemine.review.feedback import Feedback, learn
from rulemine.review.verdicts import Verdicts
from rulemine.scorers.expand import REVIEWS
from rulemine.scorers.scorer import Scorer
from rulemine.selection.combine import Ranking
from rulemine.selection.weights import Selection

_SPREAD = 0.5  # of a block's log odds for one standard deviation of its points, around the label-free weight
_LEAST_FACTOR = 0.05  # of a block's weight: verdicts may all but silence it, and never turn it round
_BACKGROUND_ROWS, _BACKGROUND_WEIGHT = 2_000, 30.0  # unreviewed rows stand for the negatives, as so many verdicts
_FEWEST_CONFIRMED = 3  # that make a class where the run found none: any two rows have something in common
_FEWEST_REJECTED = 5  # that can say where the class ends. With fewer, verdicts never shorten the list
_LEAST_CHANCE = 0.4  # of a row in the class. The model takes unreviewed rows for ordinary, so its half is a little less


@dataclass(frozen=True)
class Lesson:
    learnt: Literal["rule", "ranking", "weights", "nothing"]  # "rule" is a ranking by like rows, with a list
    before: np.ndarray  # the label-free score
    weighed: np.ndarray  # the score before `feedback`
    feedback: Feedback | None = None


def reweighed(selection: Selection, pool: Sequence[Scorer], ranking: Ranking, verdicts: Verdicts | None) -> Selection:
    """Scale each block's weight by a logistic regression of the verdicts on the blocks' points.

    The points still add up. Without verdicts, or with one block, the selection itself is returned.
    """
    if verdicts is None or len(ranking.points) < 2 or not len(confirmed := verdicts.teaching(positive=True)):
        return selection
    factors = _factors(np.array(list(ranking.points.values())), confirmed, verdicts.teaching(positive=False))
    by_part = dict(zip(ranking.points, factors.tolist(), strict=True))
    return replace(selection, weights=selection.weights * [by_part.get(scorer.part, 1.0) for scorer in pool])


def _factors(points: np.ndarray, confirmed: np.ndarray, rejected: np.ndarray) -> np.ndarray:
    """From `points[part, object]`. Each part's slope is drawn towards one common slope."""
    background = np.setdiff1d(evenly(points.shape[1], _BACKGROUND_ROWS), np.r_[confirmed, rejected])
    rows = np.r_[confirmed, rejected, background]
    signs = np.where(np.arange(len(rows)) < len(confirmed), 1.0, -1.0)
    weights = np.where(np.isin(rows, background), _BACKGROUND_WEIGHT / max(len(background), 1), 1.0)
    spreads, overall = np.maximum(points.std(1), 1e-9), points.sum(0).std() or 1.0
    features = (points[:, rows] - points.mean(1, keepdims=True)) / spreads[:, None]
    label_free = spreads / overall  # the slopes that give the label-free score, in its standard deviations

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        intercept, common, slopes = parameters[0], parameters[1], parameters[2:]
        margins = signs * (intercept + slopes @ features)
        pulls, apart = -weights * signs * expit(-margins), (slopes - common * label_free) / _SPREAD**2
        value = -weights @ log_expit(margins) + (_SPREAD * apart) @ (_SPREAD * apart) / 2 + (common - 1) ** 2 / 2
        return value, np.r_[pulls.sum(), common - 1 - apart @ label_free, features @ pulls + apart]

    bounds = [(None, None), (None, None), *((_LEAST_FACTOR * slope, None) for slope in label_free)]
    from scipy.optimize import minimize  # slow to import

    slopes = minimize(loss, np.r_[0, 1, label_free], jac=True, bounds=bounds, method="L-BFGS-B").x[2:]
    factors = slopes / label_free
    return factors / np.average(factors, weights=spreads)


def with_like_rows(ranking: Ranking, view: View, verdicts: Verdicts) -> tuple[Ranking, Feedback | None]:
    """The ranking with one more part, which lifts the rows like the confirmed ones and lowers those like the others."""
    confirmed, rejected = verdicts.teaching(positive=True), verdicts.teaching(positive=False)
    if not len(confirmed) + len(rejected):
        return ranking, None
    table = view.shared(checkable_columns)
    feedback = learn(table, ranking.score, confirmed, rejected)
    return ranking.with_part(REVIEWS, feedback.log_odds(table, ranking.score) - ranking.score), feedback


def confirmed_class(found: Found, label_free_size: int, ranking: Ranking, verdicts: Verdicts) -> Found:
    """The class that reviewers would confirm. The verdicts chose it, so nothing is claimed about it."""
    confirmed, rejected = (len(verdicts.teaching(positive=answer)) for answer in (True, False))
    if confirmed < _FEWEST_CONFIRMED:
        return Found("ranking" if label_free_size else None, found.null, size=label_free_size)
    size = max(confirmed, int((expit(ranking.score) >= _LEAST_CHANCE).sum()))
    return Found("ranking", found.null, size=size if rejected >= _FEWEST_REJECTED else max(size, label_free_size))

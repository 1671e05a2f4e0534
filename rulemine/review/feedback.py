"""The ranking of a table, learnt from verdicts.

The log odds that a reviewer confirms a row are a Gaussian process whose mean is the label-free ranking. Without
verdicts nothing changes; each verdict then moves the rows that resemble its own (Rasmussen and Williams, "Gaussian
Processes for Machine Learning", chapter 3).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from rulemine.data.view import TableView, evenly
from rulemine.review.coordinates import Coding, Standing, fit_codings, points

_USUAL_ODDS = -3.0  # of a middling row: one in twenty. Each unit of the label-free normal score adds one
_LOCAL, _LINEAR = 15.0, 4.0  # variances of the log odds: between unlike rows, and along a straight trend
_LEVEL, _SLOPE = 1.0, 1.0  # and of the mean's own level and slope
_BACKGROUND_ROWS = 80  # unreviewed ones, which stand for "most rows are ordinary", so that positives alone can teach
_BACKGROUND_WEIGHT = 0.08  # of a verdict. Some would be confirmed, and heavier ones hold a large class down
_RELEVANCE = 0.7  # the most of a coordinate's weight that goes by how well it separates the verdicts
_DOUBT = 3  # confirmed rows, with which half of that applies
_LEAST_VARIANCE = 0.2  # within a group, so that a few alike rows do not make a coordinate decisive
_MOST_VERDICTS = 1_000  # of each answer; the fit's time grows with their cube
_TOP_ROWS = 100  # that stand for the rows of interest until one is confirmed
_STEPS, _LEAST_CURVATURE = 10, 0.02  # Newton's method, kept from overshooting on rows that it is sure of
_CHUNK = 4_096  # rows, which bounds the kernel matrix

_REJECTION = 0.3  # the log odds that a row loses to a twin on the same sheet; more costs finds within a large class
_NEARNESS = 6  # the power of the likeness, which spares rows that are merely similar


@dataclass(frozen=True)
class Feedback:
    """A fitted model. It embeds the coordinates of the reviewed rows and of a sample of others."""

    codings: Sequence[Coding]
    prior: Standing  # of the label-free score
    stretch: np.ndarray  # of each coordinate
    anchors: np.ndarray  # [row, coordinate], with the prior as the last
    pulls: np.ndarray  # of each anchor

    def place(self, view: TableView, combined: np.ndarray) -> np.ndarray:
        return np.column_stack([points(self.codings, view) * self.stretch, self.prior.of(combined)])

    def log_odds(self, view: TableView, combined: np.ndarray) -> np.ndarray:
        """`combined` is the label-free score."""
        parts = []
        for start in range(0, view.size, _CHUNK):
            rows = slice(start, start + _CHUNK)
            placed = self.place(view.take(rows), combined[rows])
            parts.append(_mean(placed) + covariance(placed, self.anchors) @ self.pulls)
        return np.concatenate(parts)


def learn(view: TableView, combined: np.ndarray, confirmed: np.ndarray, rejected: np.ndarray) -> Feedback:
    """`confirmed` and `rejected` are positions of rows."""
    background = np.setdiff1d(evenly(view.size, _BACKGROUND_ROWS), np.r_[confirmed, rejected])
    confirmed, rejected = (rows[evenly(len(rows), _MOST_VERDICTS)] for rows in (confirmed, rejected))
    codings = fit_codings(view, confirmed if len(confirmed) else np.argsort(-combined, kind="stable")[:_TOP_ROWS])
    yes, no, usual = (
        points(codings, view.take(rows)) for rows in (confirmed, rejected, evenly(view.size, _BACKGROUND_ROWS))
    )
    stretch = np.sqrt(_relevance(yes, no, usual))
    distances = _squared_distances(usual * stretch, usual * stretch)
    stretch /= np.sqrt(np.median(distances[distances > 1e-9])) if (distances > 1e-9).any() else 1
    model = Feedback(codings, Standing.among(combined), stretch, np.empty((0, len(stretch) + 1)), np.empty(0))
    if not len(confirmed) + len(rejected):
        return model
    rows = np.r_[confirmed, rejected, background]
    anchors = model.place(view.take(rows), combined[rows])
    answers = np.arange(len(rows)) < len(confirmed)
    weights = np.where(np.isin(rows, background), _BACKGROUND_WEIGHT, 1.0)
    return replace(model, anchors=anchors, pulls=_posterior_mode(anchors, answers, weights))


def covariance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between the log odds of placed rows. Two usual rows lie about 1 apart."""
    a, b = first[:, :-1], second[:, :-1]
    local = np.exp(-np.sqrt(_squared_distances(a, b)))
    # The trend goes by direction more than by length, or the wildest rows would decide it.
    trend = a @ b.T / np.sqrt(np.outer((a**2).sum(1) + 0.5, (b**2).sum(1) + 0.5))
    return _LOCAL * local + _LINEAR * trend + _LEVEL + _SLOPE * np.outer(first[:, -1], second[:, -1])


def _mean(placed: np.ndarray) -> np.ndarray:
    return _USUAL_ODDS + placed[:, -1]


def _squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.maximum((a**2).sum(1)[:, None] + (b**2).sum(1) - 2 * a @ b.T, 0)


def _relevance(yes: np.ndarray, no: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Each coordinate's weight, by Fisher's ratio of the confirmed rows against the rejected and the usual ones."""
    relevance = np.zeros(usual.shape[1])
    for others in (no, usual):
        if len(yes) and len(others):
            relevance += (yes.mean(0) - others.mean(0)) ** 2 / (yes.var(0) + others.var(0) + _LEAST_VARIANCE)
    if not relevance.any():
        return np.ones(len(relevance))
    trust = _RELEVANCE * len(yes) / (len(yes) + _DOUBT)
    return 1 - trust + trust * relevance / relevance[relevance > 0].mean()


def _posterior_mode(anchors: np.ndarray, answers: np.ndarray, weights: np.ndarray) -> np.ndarray:
    among, mean, pulls = covariance(anchors, anchors), _mean(anchors), np.zeros(len(anchors))
    for _ in range(_STEPS):
        shift = among @ pulls
        chance = expit(mean + shift)
        curvature = weights * np.maximum(chance * (1 - chance), _LEAST_CURVATURE)
        pulls = np.linalg.solve(among + np.diag(1 / curvature), shift + weights * (answers - chance) / curvature)
    return pulls


def spread_order(placed: np.ndarray, log_odds: np.ndarray, count: int) -> np.ndarray:
    """Positions of `count` rows. Each pick lowers the rows like it, by as much as it is likely to be rejected."""
    likeness = covariance(placed, placed)
    likeness /= np.sqrt(np.outer(np.diag(likeness), np.diag(likeness)))
    merit, order = log_odds.astype(float), []
    for _ in range(min(count, len(merit))):
        pick = int(merit.argmax())
        order.append(pick)
        merit -= _REJECTION * expit(-merit[pick]) * np.maximum(likeness[pick], 0) ** _NEARNESS
        merit[pick] = -np.inf
    return np.array(order, int)

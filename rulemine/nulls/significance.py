"""Whether the data stands out from the null samples, allowing for the many scorers and cuts that are tried.

The data counts as one more sample, and each is judged against all the others. Without a class, the data is then as
likely as any other to come first.
"""

from dataclasses import dataclass

import numpy as np

TAIL_LEVEL = 0.03  # the share of runs on noise that may pass the test of tails

# Few or alike null samples can set a bar too low, so an excess must also be unlikely by itself: for one scorer, and
# for the best of a pool.
_LEAST_Z_ALONE = 2.0
_LEAST_Z_OVERALL = 3.5
_BEYOND_DOUBT = 2.0  # times the bar; chance that beats ten null samples does so by well under that
_LEAST_SPREAD = 1e-3  # of an agreement, for scorers whose overlap is the same in every sample


@dataclass(frozen=True)
class Significance:
    """Standard scores of each scorer's best statistic: on the data, and `[sample, scorer]` on the null samples."""

    observed: np.ndarray
    null: np.ndarray

    @property
    def passes(self) -> np.ndarray:
        """For each scorer, whether it beats nine in ten of its own null samples."""
        return self.observed > np.maximum(np.quantile(self.null, 0.9, axis=0), _LEAST_Z_ALONE)

    @property
    def beyond_doubt(self) -> bool:
        """Whether the data stands so far beyond the null samples that no further ones would reach it."""
        return bool(self.observed.max() > _BEYOND_DOUBT * max(self.null.max(), _LEAST_Z_OVERALL))

    def clear(self, level: float, least: float = _LEAST_Z_OVERALL) -> np.ndarray:
        """For each scorer, whether it beats the best scorer of all but a share `level` of the null samples."""
        return self.observed > max(critical_value(self.null.max(1), level), least)

    def any(self, level: float) -> bool:
        return bool(self.clear(level).any())

    def without(self, scorers: np.ndarray) -> "Significance":
        """With the scorers in the mask at zero."""
        return Significance(np.where(scorers, 0, self.observed), np.where(scorers, 0, self.null))


def critical_value(null_values: np.ndarray, level: float) -> float:
    """The value that chance passes with probability `level`, or the largest one when the samples are too few."""
    beyond = max(1, int(level * (len(null_values) + 1)))
    return float(np.sort(null_values)[-beyond])


def tail_significance(tail: np.ndarray, null_tail: np.ndarray) -> Significance:
    """Whether a scorer puts more objects past a cut than null samples do.

    Args:
        tail: Shape (scorers, cuts): the objects that reach each cut.
        null_tail: Shape (samples, scorers, cuts): the same on null samples.

    >>> tail_significance(np.array([[40], [11]]), np.array([[[9], [12]], [[11], [8]]])).clear(0.05)
    array([ True, False])
    """
    counts = np.concatenate([tail[None], null_tail], dtype=float)
    total, squares = counts.sum(0), np.square(counts).sum(0)
    best = [_count_score(own, total - own, squares - own**2, len(null_tail)).max(-1) for own in counts]
    return Significance(best[0], np.array(best[1:]))


def agreement_significance(observed: np.ndarray, null: np.ndarray) -> Significance:
    """Whether a scorer agrees with the others more than it does in `null[sample, scorer]`."""
    every, others = np.vstack([observed, null]), len(null)
    deviation = every - every.mean(0)
    from_others = deviation * (others + 1) / others
    spread = np.sqrt(np.maximum((deviation**2).sum(0) - deviation * from_others, 0) / max(1, others - 1))
    scores = from_others / np.maximum(spread, _LEAST_SPREAD)
    return Significance(scores[0], scores[1:])


def _count_score(found: np.ndarray, total: np.ndarray, squares: np.ndarray, samples: int) -> np.ndarray:
    """A standard score for an excess: the root of its deviance under a negative binomial fitted to the other counts.

    Unlike a difference in standard deviations, it credits a handful of objects that chance never comes near.
    """
    mean = (total + 0.5) / samples
    beyond_poisson = (squares - total**2 / samples) / max(samples - 1, 1) - mean
    spare = np.maximum(beyond_poisson, mean / samples)  # the mean itself is uncertain by that much
    shape, found = np.maximum(mean**2 / spare, 1), np.maximum(found, mean)
    deviance = found * np.log(found / mean) - (found + shape) * np.log1p((found - mean) / (mean + shape))
    return np.sqrt(2 * np.maximum(deviance, 0))

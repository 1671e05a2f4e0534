"""Whether the data stands out from the null samples, allowing for the many scorers and cuts that are tried."""

from dataclasses import dataclass

import numpy as np

from rulemine.ensemble.survey import Survey, mean_with_others

TAIL_LEVEL = 0.03  # the share of runs on noise that may pass the test of tails

_TOWERING = 2.0  # times the spread of the null samples' top scores, beyond the highest of them
# Few or alike null samples can set a bar too low, so an excess must also be unlikely as a count: for one scorer, and
# for the best of a pool.
_LEAST_Z_ALONE = 2.0
_LEAST_Z_OVERALL = 3.5
_FEW_SAMPLES_MARGIN = 1.35  # chance beats the nine other splits of a 3 v 3 design one time in ten, but seldom by much
_BEYOND_DOUBT = 2.0  # times the bar; chance that beats 20 null samples does so by a few tenths of it


@dataclass(frozen=True)
class Significance:
    """Standard scores of each scorer's best statistic: on the data, and `[sample, scorer]` on the null samples."""

    observed: np.ndarray
    null: np.ndarray

    @property
    def passes(self) -> np.ndarray:
        """For each scorer, whether it beats nine in ten of its own null samples."""
        return self.observed > np.maximum(np.quantile(self.null, 0.9, axis=0), _LEAST_Z_ALONE)

    def clear(self, level: float) -> np.ndarray:
        """For each scorer, whether it beats the best scorer of all but a share `level` of the null samples."""
        margin = _FEW_SAMPLES_MARGIN if level * (len(self.null) + 1) < 1 else 1
        return self.observed > max(margin * bar(self.null.max(1), level), _LEAST_Z_OVERALL)

    def any(self, level: float) -> bool:
        return bool(self.clear(level).any())


def bar(null_values: np.ndarray, level: float) -> float:
    """The value that chance passes with probability `level`, or the largest one when the samples are too few."""
    beyond = max(1, int(level * (len(null_values) + 1)))
    return float(np.sort(null_values)[-beyond])


def tail_significance(survey: Survey) -> Significance:
    """Does a scorer put more objects past a threshold than null samples do?"""
    count, total = len(survey.null_tail), survey.null_tail.sum(0, dtype=float)
    squares = np.square(survey.null_tail, dtype=float).sum(0)
    observed = _count_score(survey.tail, total, squares, count)
    null = np.array([_count_score(own, total - own, squares - own**2, count - 1).max(-1) for own in survey.null_tail])
    return Significance(np.where(survey.blind, 0, observed.max(-1)), np.where(survey.blind, 0, null))


def beyond_doubt(survey: Survey) -> bool:
    """Whether the data stands so far beyond the null samples that no further ones would reach it."""
    found = tail_significance(survey)
    return bool(found.observed.max() > _BEYOND_DOUBT * max(found.null.max(), _LEAST_Z_OVERALL))


def towering_scores(survey: Survey) -> np.ndarray:
    """For each scorer, a score far beyond the top of every null sample. No count shows that for one or two objects."""
    highest, typical = survey.null_top.max(0).astype(float), np.median(survey.null_top, axis=0)
    return highest + _TOWERING * (highest - typical)


def agreement_significance(survey: Survey) -> Significance:
    """Does a scorer agree with the others more than it does on null samples?"""
    return Significance(*_standardise(mean_with_others(survey.observed), survey.null_agreement, 1e-3))


def _count_score(found: np.ndarray, total: np.ndarray, squares: np.ndarray, samples: int) -> np.ndarray:
    """A standard score for an excess: the root of its deviance under a negative binomial fitted to the null counts.

    Unlike a difference in standard deviations, it credits a handful of objects that chance never comes near.
    """
    mean = (total + 0.5) / max(samples, 1)
    spare = (squares - total**2 / max(samples, 1)) / max(samples - 1, 1) - mean
    shape, found = np.maximum(mean**2 / np.maximum(spare, 1e-6 * mean), 1), np.maximum(found, mean)
    deviance = found * np.log(found / mean) - (found + shape) * np.log1p((found - mean) / (mean + shape))
    return np.sqrt(2 * np.maximum(deviance, 0))


def _standardise(observed: np.ndarray, null: np.ndarray, least_spread: float) -> tuple[np.ndarray, np.ndarray]:
    """Standard scores against the null samples; each of those is judged against the others, as the data is."""
    count, deviation = len(null), null - null.mean(0)
    squares = (deviation**2).sum(0)
    score = (observed - null.mean(0)) / np.maximum(np.sqrt(squares / max(1, count - 1)), least_spread)
    left_out = deviation * count / max(1, count - 1)
    spread = np.sqrt(np.maximum(squares - deviation * left_out, 0) / max(1, count - 2))
    return score, left_out / np.maximum(spread, least_spread)

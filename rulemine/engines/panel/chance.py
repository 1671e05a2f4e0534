"""The null of a panel: experts that keep their own scores and share noise as the negatives do, but see no class.

It is a Gaussian copula. An artificial object borrows each expert's score from a real one, so that whatever has been
worked out for the real scores holds for it by a look-up.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from rulemine.engines.panel.panel import Panel, normal_ranks, share_above
from rulemine.stats.latent import latent_correlation

_STEPS, _REACH = 2**15, 5.0  # a latent value picks its lender from a table with this many steps, within ±5
_FOLDED = 0.3  # the correlation from which a fold is allowed for; a small class alone gives less
_STREAM = 12  # of the seed


@dataclass(frozen=True, eq=False)
class Chance:
    correlation: np.ndarray  # [expert, expert]: of the latent noise
    lenders: np.ndarray  # [expert, step]: the negatives, from the lowest score to the highest
    negatives: np.ndarray  # their positions among the objects
    unmeasured: np.ndarray  # [expert, object]
    seed: int

    def borrow(self, index: int, size: int) -> np.ndarray:
        """`[expert, artificial object]`: the real object that lends each score, in the sample of this index."""
        rng = np.random.default_rng([self.seed, _STREAM, index])
        spectrum, axes = np.linalg.eigh(self.correlation)
        mixing = axes * np.sqrt(np.maximum(spectrum, 1e-6)) @ axes.T  # the symmetric root ignores the axes' signs
        mixing /= np.linalg.norm(mixing, axis=1)[:, None]
        latent = mixing.astype(np.float32) @ rng.standard_normal((len(mixing), size), np.float32)
        steps = ((latent + _REACH) * (_STEPS / (2 * _REACH))).astype(np.intp)
        borrowed = np.array([table.take(row, mode="clip") for table, row in zip(self.lenders, steps, strict=True)])
        if not self.unmeasured.any():
            return borrowed
        # Experts often fail to measure the same objects, so the gaps are those of one real object.
        pattern = rng.choice(self.negatives, size)
        return np.where(self.unmeasured[:, pattern], pattern, borrowed)


def fit_chance(panel: Panel, aside: np.ndarray, related: np.ndarray, seed: int) -> Chance:
    """Fitted without the objects set `aside`. Only the `related[expert, expert]` pairs may share noise."""
    negatives, unmeasured = np.flatnonzero(~aside), np.isnan(panel.filled)
    positions = ndtr((np.arange(_STEPS) + 0.5) * (2 * _REACH / _STEPS) - _REACH)
    lenders, variables = [], _unfolded(panel)
    for scores in variables:
        scored = negatives[~np.isnan(scores[negatives])]
        ordered = scored[np.argsort(scores[scored], kind="stable")] if len(scored) else negatives
        lenders.append(ordered[(positions * len(ordered)).astype(int)])
    correlation = latent_correlation(variables[:, negatives]) * related
    return Chance(correlation, np.array(lenders), negatives, unmeasured, seed)


def _unfolded(panel: Panel) -> np.ndarray:
    """The scores, where one that follows the size of another has taken that one's sign.

    A copula knows only relations that keep their direction, and would take the fold for a finding.
    """
    variables = panel.filled.copy()
    for expert in np.flatnonzero(panel.folding.max(1) >= _FOLDED):
        other = normal_ranks(panel.filled[[panel.folding[expert].argmax()]])[0]
        size = (1 - share_above(panel.filled[expert])) * ~panel.unlisted[expert]
        variables[expert] = np.where(other < 0, -size, size)
    return variables

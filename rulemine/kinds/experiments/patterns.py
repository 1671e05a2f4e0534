"""A row's pattern: in which comparisons it rises, in which it falls, and which show no clear difference."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from rulemine.kinds.experiments.changes import adjusted, moderated_changes, t_tests
from rulemine.kinds.experiments.design import Design
from rulemine.kinds.experiments.noise import noise_prior, typical_df
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.scorers.family import State

SIGNS = "-0+"
_FALSE_SIGNS = 0.05  # the share of each comparison's signs that may be chance
_FEWEST_CHANGED = 10  # rows on which the cuts are set, so that they exist where no t test passes


def sign_cuts(view: Prepared) -> State:
    """The t from which each comparison has a sign.

    That a row changes somewhere is settled among all rows. Where it does is then a question about far fewer, so each
    comparison's false discovery rate is held among the changed rows alone.
    """
    p_values = view.shared(t_tests)
    best = np.nan_to_num(np.fmin.reduce(p_values), nan=1)
    changed = view.shared(clearly_changed) | (best <= np.sort(best)[:_FEWEST_CHANGED].max())
    passing = np.array([np.sum(adjusted(own[changed]) <= _FALSE_SIGNS) for own in p_values])
    cuts = -stdtrit(typical_df(view), _FALSE_SIGNS * np.maximum(passing, 1) / changed.sum() / 2)
    return {"prior": view.shared(noise_prior), "cuts": cuts, "least": view.design.least_change}


def q_values(view: Prepared) -> np.ndarray:
    """`[comparison, object]`: of the moderated t tests, each comparison by itself."""
    return np.array([adjusted(own) for own in view.shared(t_tests)])


def clearly_changed(view: Prepared) -> np.ndarray:
    """Whether some comparison by itself shows a change of interest."""
    change = view.shared(moderated_changes, view.shared(noise_prior))[0]
    return np.asarray(((view.shared(q_values) <= _FALSE_SIGNS) & (np.abs(change) >= view.design.least_change)).any(0))


def signs(view: Prepared, state: State) -> np.ndarray:
    """`[comparison, object]`: 1, 0 or -1, if the row changes at all. Its clearest large change then has a sign."""
    change, error = view.shared(moderated_changes, state["prior"])
    t = np.where(np.abs(change) >= state["least"], np.abs(change / error), 0)
    clear = (t >= np.minimum(state["cuts"][:, None], t.max(0))) & (t > 0)
    return np.where(clear, np.sign(change), 0).astype(np.int8)


def as_text(found: np.ndarray) -> np.ndarray:
    """Each object's pattern, from `found[comparison, object]`.

    >>> as_text(np.array([[1, 0], [1, -1], [0, 0]])).tolist()
    ['+ + 0', '0 - 0']
    """
    distinct, which = np.unique(found, axis=1, return_inverse=True)
    return np.array([" ".join(SIGNS[sign + 1] for sign in own) for own in distinct.T], object)[which.ravel()]


def from_text(pattern: str) -> np.ndarray:
    return np.array([SIGNS.index(sign) - 1 for sign in pattern.split()], np.int8)


def patterns(view: Prepared, listed: np.ndarray) -> np.ndarray:
    """The column `pattern`. A row that is neither listed nor clearly changed has only zeros."""
    return as_text(view.shared(signs, view.shared(sign_cuts)) * (listed | view.shared(clearly_changed)))


def commonest(texts: np.ndarray) -> list[tuple[str, int]]:
    return sorted(Counter(texts).items(), key=lambda own: (-own[1], own[0]))


def in_words(pattern: str, design: Design) -> str:
    """Completes "the genes that are ..."."""
    own = from_text(pattern)
    if not own.any():
        return "not clearly different in any one contrast"
    if design.question != "groups":
        ways = {1: "shifted up", -1: "shifted down"}
        shifts = [f"{ways[sign]} in {name}" for sign, name in zip(own, design.comparisons, strict=True) if sign]
        return " AND ".join(shifts) + ("" if own.all() else ", and not clearly elsewhere")
    names = [(design.conditions[a], design.conditions[b]) for a, b in design.sides]
    higher = [
        f"higher in {pair[::sign][0]} than in {pair[::sign][1]}" for sign, pair in zip(own, names, strict=True) if sign
    ]
    level = [f"{a} and {b}" for sign, (a, b) in zip(own, names, strict=True) if not sign]
    return " AND ".join(higher) + _without_difference(level)


def _without_difference(pairs: Sequence[str]) -> str:
    if len(pairs) > 2:
        return ", with no clear difference in the other contrasts"
    return f", with no clear difference between {' or between '.join(pairs)}" if pairs else ""

"""Warnings about real changes that a list leaves out by its question or by its scorers."""

import numpy as np

from rulemine.kinds.contract import Listing
from rulemine.kinds.experiments.changes import adjusted, changes, clearest_changes
from rulemine.kinds.experiments.view import ConditionsView
from rulemine.notes import Note

_USUAL_FDR = 0.1  # of the t tests that a reader will compare the list with
_FEWEST_SMALL = 10  # changes; fewer are not worth a warning, and may be those tests' own flukes


def small_changes(view: ConditionsView, listed: int) -> list[Note]:
    """A warning where `design.min_change` decided the result: it kept more rows off the list than are on it."""
    fit = view.shared(changes)
    p_values = np.minimum(clearest_changes(view)[1] * len(fit.change), 1)
    passing = adjusted(p_values) <= _USUAL_FDR
    small = int(np.sum(passing & (np.fmax.reduce(np.abs(fit.change)) < view.design.least_change)))
    if small < max(listed + 1, _FEWEST_SMALL):
        return []
    plain = (
        f"{small:,} rows pass a t test, but change by less than {2**view.design.least_change:.3g}-fold and so were not "
        "counted."
    )
    advice = "If such changes matter, or if the values are not on a log2 scale, set design.min_change = 1."
    return [Note("min_change", f"{plain} {advice}", plain=plain)]


def one_sided(listing: Listing) -> list[Note]:
    """A warning where most of the ranking's weight looks one way, and no scorer looks the other."""
    shares = {"rises": 0.0, "falls": 0.0}
    for scorer, share in zip(listing.pool, listing.selection.shares, strict=True):
        if (direction := scorer.family.settings.get("direction")) in ("up", "down"):
            shares["rises" if (direction == "up") != scorer.opposite else "falls"] += share
    favoured = max(shares, key=shares.__getitem__)
    if min(shares.values()) > 0 or shares[favoured] <= 1 / 2:
        return []
    plain = f"The ranking favours {favoured}, so a change the other way ranks low however large it is."
    return [Note("one_sided", f'{plain} For both, use the default pool or direction = "both".', plain=plain)]

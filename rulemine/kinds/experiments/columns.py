"""An experiment's columns of ranking.csv."""

import numpy as np
from scipy.special import ndtri

from rulemine.data.view import checkable_columns
from rulemine.kinds.experiments.changes import changes
from rulemine.kinds.experiments.measurements import Measurements
from rulemine.kinds.experiments.patterns import patterns, q_values
from rulemine.kinds.experiments.view import ConditionsView
from rulemine.stats.published import published


def measured(body: Measurements, view: ConditionsView) -> dict[str, np.ndarray]:
    """Each comparison's change, and each condition's number of values and their mean in the file's units."""
    table = view.shared(checkable_columns)
    # A change that rests on gaps alone was not measured.
    columns = dict(zip(table.names, np.where(view.shared(changes).unmeasured, np.nan, table.values), strict=True))
    raw = {name: body.values[body.design.labels == label] for label, name in enumerate(body.design.conditions)}
    columns |= {f"present:{name}": np.isfinite(values).sum(0) for name, values in raw.items()}
    with np.errstate(invalid="ignore"):
        return columns | {f"mean:{name}": published(np.nansum(v, 0) / np.isfinite(v).sum(0)) for name, v in raw.items()}


def appended(body: Measurements, view: ConditionsView, places: np.ndarray) -> dict[str, np.ndarray]:
    change, slope = view.shared(changes).change, body.sheet.keys.slope
    if len(change) > 1:
        return {"signed_score": np.full(view.size, np.nan)}
    strength = -ndtri((places - 0.5) / view.size / 2)  # the size of a two-sided z statistic of that rank
    columns = {"signed_score": published(np.nan_to_num(np.sign(change[0])) * strength)}
    if slope is not None:
        numbers = np.array([body.sheet.columns[slope][sample] for sample in body.samples], float)
        columns["log2_slope"] = published(change[0] / np.ptp(numbers))
    return columns


def by_contrast(view: ConditionsView, listed: np.ndarray) -> dict[str, np.ndarray]:
    """Where there are several: each one's change and q-value, and the pattern of them all."""
    fit, columns = view.shared(changes), dict[str, np.ndarray]()
    if len(fit.change) == 1:
        return {}
    measured = published(np.where(fit.unmeasured, np.nan, fit.change))
    for name, change, q in zip(view.design.contrast_names, measured, view.shared(q_values), strict=True):
        columns |= {f"log2_change:{name}": change, f"q_value:{name}": published(q)}
    return columns | {"pattern": patterns(view, listed)}

"""Zeros that a program wrote, on a log scale, where it measured nothing."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from rulemine.data.load import Account, Objects

# The logarithms of counts plus one fill the range from 0 up. Nothing between 0 and this is a 32-fold hole in log2.
_FAR_ABOVE_ZERO = 5.0


def with_zeros_as_gaps(objects: Objects, samples: Collection[str], account: Account) -> Objects:
    """Add 0 to `missing` where zeros lie far below all other logarithms. An empty list there keeps them."""
    spec = objects.spec
    if spec.values != "log" or any(spec.missing.get(sample) == [] for sample in samples):
        return objects
    values = np.array([objects.grid.parse(sample, spec.missing.get(sample, ()))[0] for sample in samples])
    zeros, others = int((values == 0).sum()), values[np.isfinite(values) & (values != 0)]
    # Whole numbers are counts under the wrong `values`, which has a warning of its own.
    if not zeros or not len(others) or others.min() < _FAR_ABOVE_ZERO or (others == np.round(others)).all():
        return objects
    account.warnings.append(
        f"The {zeros:,} zeros lie far below all other values, which start at {others.min():g}, and were read as gaps. "
        'Set missing = { "*" = [0] } to say so, or missing = { "*" = [] } if they were measured.'
    )
    missing = spec.missing | {sample: [*spec.missing.get(sample, ()), 0] for sample in samples}
    return replace(objects, spec=spec.model_copy(update={"missing": dict(sorted(missing.items()))}))

"""Columns computed from others."""

from collections.abc import Callable, Iterable
from functools import reduce

import numpy as np

from rulemine.io.grid import blank
from rulemine.spec.data import DataSpec

_OPERATIONS = {"product": np.multiply, "ratio": np.divide, "difference": np.subtract}


def derive(spec: DataSpec, name: str, numbers: Callable[[str], np.ndarray]) -> np.ndarray:
    """A derived column's values, where `numbers` gives those of a file's column."""
    if name not in spec.operations:
        return numbers(name)
    operation, operands = spec.operations[name].formula
    with np.errstate(all="ignore"):
        values = reduce(_OPERATIONS[operation], (derive(spec, operand, numbers) for operand in operands))
    return blank(values, spec.missing.get(name, ()))


def operands_of(spec: DataSpec, names: Iterable[str]) -> list[str]:
    """The file's columns that the derived ones among `names` are computed from."""
    found: set[str] = set()
    for name in spec.operations.keys() & set(names):
        operands = spec.operations[name].formula[1]
        found.update(set(operands) - spec.operations.keys(), operands_of(spec, operands))
    return sorted(found)

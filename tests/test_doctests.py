"""The examples in the stages' docstrings."""

import doctest
import importlib
from pathlib import Path

import pytest

import rulemine
from tests.examples import three_studies, three_studies_analysed

ROOT = Path(rulemine.__file__).parent
STAGES = [
    file for stage in ("nulls", "selection", "inference", "rules", "stats") for file in ROOT.glob(f"{stage}/*.py")
]
FILES = [*STAGES, ROOT / "scorers/expand.py", ROOT / "scorers/scorer.py"]
MODULES = [f"rulemine.{file.parent.name}.{file.stem}" for file in sorted(FILES) if ">>>" in file.read_text("utf-8")]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_hold(name):
    given = {"three_studies": three_studies, "three_studies_analysed": three_studies_analysed}
    failed, tried = doctest.testmod(importlib.import_module(name), extraglobs=given)
    assert (failed, tried > 0) == (0, True)

"""Data flows one way: a part of the package imports only the parts before it."""

import ast
from pathlib import Path

import pytest

import rulemine

PACKAGE = Path(rulemine.__file__).parent
ORDER = [
    *("version", "errors", "limits", "bundled", "compiled", "execution", "theory"),
    *("spec", "data", "scorers", "nulls", "pool", "agreement", "ensemble", "rules", "results", "report"),
    *("kinds", "memory", "pipeline", "forecast", "commands", "cli", "__init__", "__main__"),
]


def sources(part):
    return [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]


def imported_parts(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{file} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for package, part, *_ in (f"{prefix}{alias.name}.__init__".split(".") for alias in node.names):
                if package == "rulemine":
                    yield part if part in ORDER else "__init__"


def test_every_part_has_its_place():
    assert {file.relative_to(PACKAGE).parts[0].removesuffix(".py") for file in PACKAGE.rglob("*.py")} == set(ORDER)


@pytest.mark.parametrize("part", ORDER)
def test_a_part_imports_only_those_before_it(part):
    later = set(ORDER[ORDER.index(part) + 1 :])
    assert {file.name: found for file in sources(part) if (found := later & set(imported_parts(file)))} == {}


def test_the_public_names_exist_and_no_others_are_made_up():
    assert all(getattr(rulemine, name) for name in rulemine.__all__)
    assert not hasattr(rulemine, "Scorer")

"""docs/commands.md and docs/families.md name everything that there is, and their examples hold."""

import re
import tomllib
from pathlib import Path

import pytest
import typer

import rulemine
from rulemine.cli import app
from rulemine.kinds.registry import BUILT_IN
from rulemine.pipeline import read_job
from rulemine.results.folder import FILES
from tests import planted

COMMANDS, FAMILIES = (
    (Path(__file__).parents[1] / "docs" / name).read_text(encoding="utf-8") for name in ("commands.md", "families.md")
)


def code_words(text):
    return {word for span in re.findall(r"`([^`\n]+)`", text) for word in re.findall(r"[\w.-]+", span)}


def keys(content):
    if isinstance(content, list):
        return {key for item in content for key in keys(item)}
    return {*content, *keys(list(content.values()))} if isinstance(content, dict) else set()


def test_every_command_option_file_and_public_name_is_documented():
    commands = typer.main.get_command(app).commands
    options = {p.opts[0] for command in commands.values() for p in command.params if p.opts[0].startswith("--")}
    assert {*commands, *options, *FILES, *rulemine.__all__} - code_words(COMMANDS) == {"__version__"}


@pytest.mark.parametrize("name", planted.KINDS)
def test_every_column_and_field_is_documented(name):
    result = planted.result_of(name)
    columns = {column.partition(":")[0] for column in [*result.ranking, *result.scorers] if column != "symbol"}
    assert (columns | keys(result.summary | {"inputs": None, "versions": None})) - code_words(COMMANDS) == set()


@pytest.mark.parametrize("family", BUILT_IN.values(), ids=BUILT_IN)
def test_every_family_is_documented_with_its_options(family):
    assert family.name in code_words(FAMILIES)
    if family.kinds != ("table",):
        [row] = re.findall(rf"^\| `{family.name}` \|(.*?)\|", FAMILIES, re.MULTILINE)
        assert set(family.options) <= code_words(row)
        for option in family.options.values():
            assert not option.limits or f"by default {option.default}" in row


def test_the_examples_give_what_the_text_says(cli):
    [(line, printed)] = re.findall(r"^\$ rulemine (.*)\n(.*)", COMMANDS, re.MULTILINE)
    assert cli(*line.split()).text.startswith(printed)
    case = planted.genes().changed(**tomllib.loads(re.findall(r"```toml\n(.*?)```", FAMILIES, re.DOTALL)[0]))
    assert len(read_job(case.spec, case.frame).pool) == 3 * 2 * 3

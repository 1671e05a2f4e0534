"""Families of the user's own, from Python and from an installed package."""

import shutil
import sys

import pandas as pd
import pytest

import rulemine
from examples import own_family
from rulemine import Family, Option, RulemineError
from rulemine.kinds import registry
from tests import planted

pytestmark = pytest.mark.usefixtures("own_registry")
CASE = planted.genes().changed(scorers=[{"family": "worst_replicate", "direction": ["up", "down"]}])


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put the example on the path as pip would, with one entry point."""

    def installed(entry):
        site = tmp_path / "site"
        (site / "my_scorers-1.dist-info").mkdir(parents=True)
        (site / "my_scorers-1.dist-info/METADATA").write_text("Name: my-scorers\nVersion: 1\n")
        (site / "my_scorers-1.dist-info/entry_points.txt").write_text(f"[rulemine.families]\n{entry}\n")
        shutil.copy(own_family.__file__, site / "my_scorers.py")
        monkeypatch.syspath_prepend(site)

    yield installed
    sys.modules.pop("my_scorers", None)


def test_a_registered_family_is_mined_and_applied(tmp_path):
    assert rulemine.register(own_family.WorstReplicate) is own_family.WorstReplicate
    result = CASE.mine()
    result.save(tmp_path)
    rule = rulemine.Rule.load(tmp_path)
    assert "worst_replicate" in rule.text
    assert planted.members(rule.apply(CASE.frame)) == planted.members(result.ranking)

    registry._registered.clear()
    with pytest.raises(RulemineError, match=r"no family 'worst_replicate'.* installed or registered"):
        rule.apply(CASE.frame)


def test_an_installed_family_serves_the_commands(cli, install, tmp_path):
    install("worst_replicate = my_scorers:WorstReplicate")
    out, applied = tmp_path / "out", tmp_path / "applied.csv"
    assert "worst_replicate" in cli("run", CASE.write(tmp_path), "--out", out, "--format", "none").text
    registry._registered.clear()
    assert "meet the rule" in cli("apply", out / "rule.json", tmp_path / "data.csv", "--out", applied).text
    ranking = pd.read_csv(out / "ranking.csv")
    assert planted.members(pd.read_csv(applied)) == planted.members(ranking)
    assert "stay farthest" in cli("explain", out, ranking["id"][0]).text


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("mine = my_scorers:Absent", "cannot be loaded"),
        ("mine = my_scorers.absent:Family", "cannot be loaded"),
        ("mine = my_scorers:Path", "subclass of rulemine.Family"),
        ("mine = my_scorers:WorstReplicate", "must have its family's name, 'worst_replicate'"),
    ],
)
def test_a_broken_entry_point_is_named_and_harms_no_other_family(install, entry, message):
    install(entry)
    assert registry.family_named("anova").name == "anova"
    with pytest.raises(RulemineError, match=message):
        registry.family_named("mine")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({}, "with a `name`"),
        ({"name": "anova"}, "is built in"),
        ({"name": "mine", "options": {"features": Option(1)}}, "cannot have an option 'features'"),
        ({"name": "mine", "options": {"depth": 3}}, "'depth' of 'mine' must be a rulemine.Option"),
        ({"name": "mine", "options": {"depth": Option(None)}}, "'depth' of 'mine' must be a rulemine.Option"),
    ],
)
def test_register_refuses_a_malformed_family(members, message):
    with pytest.raises(RulemineError, match=message):
        rulemine.register(type("Mine", (Family,), members))


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"score": lambda self, view, state: view.values}, "gave scores of shape"),
        ({"fit": lambda self, view, seed: {"spread": 1.0, "model": object()}}, "state may hold only.*not object"),
    ],
)
def test_a_family_that_breaks_the_contract_is_told_so(members, message):
    rulemine.register(type("Mine", (own_family.WorstReplicate,), members))
    with pytest.raises(RulemineError, match=message):
        CASE.mine()

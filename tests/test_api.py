"""The public names."""

import inspect

import pytest

import rulemine


def test_the_public_names_exist_and_no_others_are_made_up():
    assert all(getattr(rulemine, name) for name in rulemine.__all__)
    assert not hasattr(rulemine, "Scorer")


@pytest.mark.parametrize("name", sorted(set(rulemine.__all__) - {"__version__"}))
def test_a_public_name_has_an_example(name):
    assert ">>>" in inspect.getdoc(getattr(rulemine, name))

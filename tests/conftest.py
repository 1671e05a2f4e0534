import sys
import warnings
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from rulemine.cli import main
from rulemine.kinds import registry

pytest_plugins = ["tests.reading", "tests.databases"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str
    warnings: list[str]

    @property
    def text(self) -> str:
        """The output of a command that must have succeeded."""
        assert self.status == 0, self.err
        return self.out

    @property
    def error(self) -> str:
        """The message of a command that must have been refused in one plain line."""
        assert (self.status, self.out) == (2, "")
        [message] = self.err.splitlines()
        assert message.startswith("Error: ")
        return message


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run `rulemine ARGUMENTS` in this process."""

    def call(*arguments) -> Outcome:
        monkeypatch.setattr(sys, "argv", ["rulemine", *map(str, arguments)])
        monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)
        with warnings.catch_warnings(record=True) as caught, pytest.raises(SystemExit) as stop:  # noqa: PT012
            warnings.simplefilter("always", UserWarning)
            main()
        return Outcome(stop.value.code, *capsys.readouterr(), [str(warning.message) for warning in caught])

    return call


@pytest.fixture(autouse=True)
def _in_its_own_folder(tmp_path, monkeypatch):
    """`init` writes paths relative to the working folder."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def own_registry(monkeypatch):
    """Families that the test registers are forgotten after it."""
    monkeypatch.setattr(registry, "_registered", {})

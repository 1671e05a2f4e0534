"""What a family of scorers must provide, and the options that families share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

State = dict[str, Any]  # arrays, numbers and further states: nothing that needs a pickle


@dataclass(frozen=True)
class Option:
    """One of a family's options. Its values have the default's type, and lie in `choices` or `limits` if given.

    Args:
        default: A number, a text or a boolean.
        choices: The values that a spec may give.
        limits: The lowest and the highest number that a spec may give.
        always_named: Show the option in a scorer's name even at its default.

    Example:
        >>> options = {"direction": rulemine.Option("up", choices=("up", "down"))}
    """

    default: Any
    choices: tuple[Any, ...] = ()
    limits: tuple[float, float] | None = None
    always_named: bool = False


DIRECTION = Option("both", choices=("up", "down", "both"))
DISTANCE = Option(2, choices=(0, 1, 2, 3, 4, 5), always_named=True)


def neighbors(default: int) -> Option:
    return Option(default, limits=(1, 200), always_named=True)


class Family:
    """A way to score objects; an instance has one value for each option, in `self.settings`.

    A scorer is fitted once, on the data. The same state then scores the data, every null sample and any new row,
    so an object's score must depend on that object and the state alone, never on the rest of the batch.
    Every family also takes `features`, `opposite`, `rule_only`, `weight` and `name`, which the pool handles.

    Example:
        >>> class Spread(rulemine.Family):
        ...     name = "spread"
        ...
        ...     def score(self, view, state):
        ...         return np.nanstd(view.values, axis=0)
    """

    name: ClassVar[str]
    kinds: ClassVar[tuple[str, ...]] = ("conditions", "table", "scores")
    options: ClassVar[Mapping[str, Option]] = {}
    embeds_rows: ClassVar[bool] = False  # whether the state holds rows of the data
    checkable: ClassVar[bool] = False  # whether a reader can check a score by hand; rules prefer such scorers
    declared: ClassVar[bool] = False  # whether the user wrote the score itself, so that it is never dropped
    control: ClassVar[bool] = False  # whether it is expected to see nothing, and so has to earn its weight
    gives_points: ClassVar[bool] = False  # whether its scores are evidence already, and add up as they are
    pass_fail: ClassVar[bool] = False  # whether it needs no cut, and fires wherever its score is 0 or more
    measures_distance: ClassVar[bool] = False  # whether the gaps between its scores mean something

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = dict(settings)

    @classmethod
    def options_of(cls, block: Mapping[str, Any]) -> Mapping[str, Option]:
        """The options of one block of the spec."""
        return cls.options

    @property
    def label(self) -> str | None:
        """What the scorer is called, if not by its family and options."""
        return None

    @property
    def unsigned(self) -> bool:
        """Whether it measures the amount of a change in any direction, so that its opposite is never right."""
        return False

    @property
    def part(self) -> str:
        """What its points are called, unless its block has a name."""
        return self.name

    def for_data(self, view: Any) -> list[dict[str, Any]]:
        """The settings of the scorers that this one stands for on the given data; usually just its own."""
        return [self.settings]

    def fit(self, view: Any, seed: int) -> State:
        """Learn from the data whatever `score` needs."""
        return {}

    def score(self, view: Any, state: State) -> np.ndarray:
        """One number per object of the view: higher is more interesting, NaN is no opinion."""
        raise NotImplementedError

    def describe(self, view: Any) -> str:
        """Complete "the 50 objects that ...", for a reader who knows no statistics."""
        return f"score highest on '{self.name}'"

    def warnings(self, state: State) -> list[str]:
        """What the user should know about this scorer on this data."""
        return []

"""The families that only ready-made scores can use."""

from rulemine.scorers.family import Family

FAMILIES: tuple[type[Family], ...] = ()

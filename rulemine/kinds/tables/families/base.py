"""What the families for tables have in common."""

from rulemine.scorers.family import Family


class TableFamily(Family):
    kinds = ("table",)
    measures_distance = True

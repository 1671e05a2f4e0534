"""What the families for tables have in common."""

from rulemine.pool.family import Family


class TableFamily(Family):
    kinds = ("table",)

"""What the families for tables have in common."""

from rulemine.pool.family import Family


class TableFamily(Family):
    kinds = ("table",)
    stored_format = 2  # a reader of format 1 would pass over the columns' knees and a wide table's leading axes

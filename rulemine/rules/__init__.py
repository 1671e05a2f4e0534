"""Predicates, the rule search, simplification and SQL."""

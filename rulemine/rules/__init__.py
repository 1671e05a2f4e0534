"""Predicates, the rule search, simplification, the saved rule and SQL."""

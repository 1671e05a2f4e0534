"""The engine for ledgers: tests give points, and the rule describes the rows with most."""

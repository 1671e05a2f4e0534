"""Kinds `table` and `scores`: objects described by columns."""

"""Bytes to a Grid, and CSV that stays text."""

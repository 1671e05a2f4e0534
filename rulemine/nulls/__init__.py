"""Null samples, replayable from their seeds."""

"""Experts that score the same objects: who sees the class, how large it is, and the vote that describes it."""

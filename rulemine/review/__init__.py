"""Verdicts: reading them, finding their rows, and learning from them."""

"""For a null that keeps every column's distribution, so that a class shows only in conjunctions."""

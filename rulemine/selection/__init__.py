"""Evidence, the scorers' weights, and the combined ranking."""

"""The survey of null samples, the weights and the combined ranking."""

"""The ways to select scorers and find the rule."""

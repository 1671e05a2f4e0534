"""A run's result: its data, its files and the questions it answers."""

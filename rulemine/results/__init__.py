"""The Record of a run, its Rule, and their files."""

"""The review loop: verdicts read back, what they teach, the precision that they measure, and whom to review next."""

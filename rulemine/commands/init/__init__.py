"""`rulemine init`: guesses about a file, written down as spec keys."""

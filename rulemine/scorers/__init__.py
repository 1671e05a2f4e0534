"""The scorer contract and the built-in families."""

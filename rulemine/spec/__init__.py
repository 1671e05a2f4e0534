"""The TOML spec: its model, and reading and writing it."""

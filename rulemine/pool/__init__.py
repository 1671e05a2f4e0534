"""The registry of families, and a spec's variations expanded into scorers."""

"""The contract of a family, and a spec's variations expanded into scorers."""

"""Ledgers: payments or sales, put through the tests that auditors use."""

"""The audit tests. Each takes the rows that have what it needs, and gives a Reading."""

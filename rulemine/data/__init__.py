"""A Grid to ids and typed columns, and the seams that every kind fills: View, Recipe and Null."""

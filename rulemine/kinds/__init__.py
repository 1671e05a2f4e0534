"""Each kind of data: its reading, recipe, families and null."""

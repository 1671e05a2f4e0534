"""Each kind of data in its own words, columns and figures."""

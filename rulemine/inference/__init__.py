"""Is there a class, how large is it, where does the list end, and what may be claimed."""

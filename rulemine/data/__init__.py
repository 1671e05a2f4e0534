"""Files to a Dataset: reading, sample sheets and preparation."""

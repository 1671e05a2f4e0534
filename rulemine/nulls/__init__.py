"""What chance looks like, and the survey of the pool on it."""

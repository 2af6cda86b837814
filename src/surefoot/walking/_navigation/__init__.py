"""Going to a place, round obstacles."""

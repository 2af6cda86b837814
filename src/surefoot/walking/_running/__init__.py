"""Moving with flight: running, the skips that catch a hard push, and jumps."""

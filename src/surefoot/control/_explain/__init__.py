"""A tick's problem, and the report of what it met and why not."""

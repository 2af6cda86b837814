"""Users' own tasks and limits."""

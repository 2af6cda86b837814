"""The built-in limits."""

"""Logs of real robots, and fitting the plant to them."""

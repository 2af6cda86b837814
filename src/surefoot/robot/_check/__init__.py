"""Checks on a robot's model, and the comparison of two."""

"""A study's folder: writing it and reading it."""

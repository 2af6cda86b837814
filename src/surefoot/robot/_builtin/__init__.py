"""The robots that need no file."""

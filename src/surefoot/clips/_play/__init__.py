"""Following a mended clip on the one body."""

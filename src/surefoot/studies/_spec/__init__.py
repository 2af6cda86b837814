"""What a study declares, read and checked."""

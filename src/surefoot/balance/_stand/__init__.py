"""The skill of standing on planted feet."""

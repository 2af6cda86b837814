"""The skill of walking as steered."""

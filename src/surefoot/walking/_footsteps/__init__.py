"""The skill of walking on given footholds."""

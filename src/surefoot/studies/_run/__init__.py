"""Running trials, here or on a cluster."""

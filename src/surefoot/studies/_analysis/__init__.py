"""From recordings to measures, outcomes and statistics."""

"""Finding the pose that a robot stands in."""

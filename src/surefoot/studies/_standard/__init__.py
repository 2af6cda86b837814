"""The standard trials on which controllers are compared, and the figures that they give."""

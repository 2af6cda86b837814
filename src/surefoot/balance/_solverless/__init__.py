"""The stabilisers that find their torques without the whole-body solver."""

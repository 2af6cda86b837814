"""From a URDF or MJCF file to a MuJoCo spec that is fit for control."""

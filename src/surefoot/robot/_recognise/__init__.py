"""Finding a model's legs, soles, arms and torso from its geometry alone."""

"""The base's state from an IMU, encoders and contact."""

"""From a clip as it was recorded to a motion that the robot can make."""

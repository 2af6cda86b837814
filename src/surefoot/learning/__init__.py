"""A Gymnasium environment whose actions are `Humanoid`'s commands. It needs the `learning` extra.

Importing it registers the environment, so `gymnasium.make("surefoot.learning:Surefoot-v0")` works.
"""

from surefoot.learning._environment import HumanoidEnv

__all__ = ["HumanoidEnv"]

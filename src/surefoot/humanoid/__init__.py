"""`Humanoid`: one body that stands, walks, reaches and takes footholds, under strict ranks."""

from surefoot.body import Pose, Shortfall
from surefoot.humanoid._humanoid import Humanoid
from surefoot.humanoid._status import HumanoidStatus

__all__ = ["Humanoid", "HumanoidStatus", "Pose", "Shortfall"]

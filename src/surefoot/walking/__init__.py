"""Walking from motion primitives, steered at any instant."""

from surefoot.walking._footstep_walker import FootstepWalker
from surefoot.walking._footsteps.plan import Foothold
from surefoot.walking._gait.body_primitives import ArmSwing, ForwardInclination, UprightTrunk
from surefoot.walking._gait.leg_primitives import (
    FootContact,
    LegBending,
    LegStretching,
    WeightTransfer,
)
from surefoot.walking._gait.primitive import Primitive
from surefoot.walking._gait.steering import Gait
from surefoot.walking._gait.walk import Goals, Walk
from surefoot.walking._navigation.navigator import NavigationStatus, Navigator
from surefoot.walking._navigation.obstacles import Obstacle
from surefoot.walking._walker import Walker, WalkStatus

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.walking._gait.build import measure as measure

__all__ = [
    "ArmSwing",
    "FootContact",
    "Foothold",
    "FootstepWalker",
    "ForwardInclination",
    "Gait",
    "Goals",
    "LegBending",
    "LegStretching",
    "NavigationStatus",
    "Navigator",
    "Obstacle",
    "Primitive",
    "UprightTrunk",
    "Walk",
    "WalkStatus",
    "Walker",
    "WeightTransfer",
]

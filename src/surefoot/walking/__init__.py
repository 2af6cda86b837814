"""Walking from motion primitives, steered at any instant."""

from surefoot.walking._footstep_walker import FootstepWalker
from surefoot.walking._footsteps.plan import Foothold
from surefoot.walking._gait.parameters import Gait
from surefoot.walking._gait.primitive import Primitive
from surefoot.walking._gait.primitives import (
    ArmSwing,
    FootContact,
    ForwardInclination,
    LegBending,
    LegStretching,
    UprightTrunk,
    WeightTransfer,
)
from surefoot.walking._gait.walk import Goals, Walk
from surefoot.walking._navigation.navigator import NavigationStatus, Navigator
from surefoot.walking._navigation.obstacles import Obstacle
from surefoot.walking._running.jump import JumpSkill as JumpSkill
from surefoot.walking._running.table import flight_table as flight_table
from surefoot.walking._status import WalkStatus
from surefoot.walking._walker import Walker

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.walking._footsteps.skill import FootstepSkill as FootstepSkill
from surefoot.walking._footsteps.skill import require_flat_feet as require_flat_feet
from surefoot.walking._footsteps.swing import pitching_path as pitching_path
from surefoot.walking._gait.abilities import Abilities as Abilities
from surefoot.walking._gait.settings import SETTINGS as SETTINGS
from surefoot.walking._gait.skill import GaitSkill as GaitSkill
from surefoot.walking._gait.table import strict_table as strict_table
from surefoot.walking._navigation.obstacles import as_obstacles as as_obstacles
from surefoot.walking._steered import Steered as Steered
from surefoot.walking._steered import swing_velocity as swing_velocity
from surefoot.walking._steered import walking_status as walking_status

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

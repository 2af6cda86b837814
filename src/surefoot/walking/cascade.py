"""The step primitives and goals of `Walker(robot, back_end="cascade")`, to derive your own from.

Its `UprightTrunk` and `ArmSwing` are those of `surefoot.walking`.
"""

from surefoot.walking._cascade.goals import CascadeGoals
from surefoot.walking._cascade.primitives import (
    FootContact,
    ForwardInclination,
    LegBending,
    LegStretching,
    WeightTransfer,
)

__all__ = [
    "CascadeGoals",
    "FootContact",
    "ForwardInclination",
    "LegBending",
    "LegStretching",
    "WeightTransfer",
]

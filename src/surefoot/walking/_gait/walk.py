"""The walk in progress: what primitives read, and the goals that they write."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from surefoot._arguments import Array
from surefoot.body import Biped
from surefoot.control import Kinematics
from surefoot.walking._gait.parameters import Gait
from surefoot.walking._gait.steering import Steering


@dataclass(slots=True, kw_only=True)
class Goals:
    """What the primitives ask of the body on this tick, in the world, in m and rad.

    Attributes:
        foothold: (x, y, z) where the swing foot's sole is to land.
        lift: How far above the line to its foothold that sole should be now.
        pelvis_height: z of the middle of the hips.
        trunk: (roll, pitch, yaw) of the torso.
        joints: (joints,) the posture that the joints keep where nothing else moves them.
    """

    foothold: tuple[float, float, float] = (0.0, 0.0, 0.0)
    lift: float = 0.0
    pelvis_height: float = 0.0
    trunk: tuple[float, float, float] = (0.0, 0.0, 0.0)
    joints: Array = field(default_factory=lambda: np.zeros(0))


class Walk:
    """The state of a walk, as its primitives see it. Only a `Walker` or a `Humanoid` makes one.

    Attributes:
        kinematics: The robot on this tick.
        goals: What the primitives ask for. Later primitives may alter what earlier ones wrote.
    """

    def __init__(
        self, kinematics: Kinematics, build: Biped, steering: Steering, *, _skill: Any = None
    ) -> None:
        self.kinematics = kinematics
        self.goals = Goals(joints=build.posture.copy())
        self._steering, self._skill = steering, _skill

    @property
    def walking(self) -> bool:
        """Whether the robot is taking steps, or about to."""
        return self._skill.cycle.walking

    @walking.setter
    def walking(self, walking: bool) -> None:
        self._skill.cycle.walking = walking

    @property
    def stance(self) -> int:
        """The foot that bears the weight, or is taking it: 0 for left, 1 for right."""
        return self._skill.cycle.stance

    @stance.setter
    def stance(self, stance: int) -> None:
        self._skill.cycle.stance = stance

    @property
    def progress(self) -> float:
        """From 0 as the other foot lifts to 1 as it is due to land."""
        return self._skill.cycle.progress

    @progress.setter
    def progress(self, progress: float) -> None:
        self._skill.cycle.swing_to(progress)

    @property
    def elapsed(self) -> float:
        """Since the last tick, in s."""
        return self._skill.senses.elapsed

    @property
    def time(self) -> float:
        """Of this tick's state, in s."""
        return self.kinematics.time

    @property
    def gait(self) -> Gait:
        """The four parameters as they stand."""
        return self._steering.gait()

    def active(self, primitive: str) -> bool:
        """Whether the primitive of this name is running."""
        return primitive in self._skill.active

    def started(self, primitive: str) -> bool:
        """Whether it started on this tick."""
        return primitive in self._skill.started

    def ended(self, primitive: str) -> bool:
        """Whether it ended on this tick."""
        return primitive in self._skill.ended

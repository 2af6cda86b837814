"""The walk in progress: what primitives read, and the goals that they write."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from surefoot._arguments import Array
from surefoot.control import Kinematics
from surefoot.walking._gait.build import Build
from surefoot.walking._gait.ground import Ground
from surefoot.walking._gait.senses import Senses
from surefoot.walking._gait.steering import Gait, Steering

Support = Literal["sole", "heel", "toe", "air"]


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
    _lift_rate: float = field(init=False)
    _lift_acceleration: float = field(init=False)
    _joint_rates: Array = field(init=False)
    _support: list[Support] = field(init=False)
    _pitch: list[float] = field(init=False)  # of each foot
    _pitch_rate: list[float] = field(init=False)
    _trailing_load: float = field(init=False)  # the share of the weight left to the rear foot

    def __post_init__(self) -> None:
        self._lift_rate, self._lift_acceleration, self._trailing_load = 0.0, 0.0, 1.0
        self._joint_rates = np.zeros_like(self.joints)
        self._support, self._pitch, self._pitch_rate = ["sole", "sole"], [0.0, 0.0], [0.0, 0.0]


@dataclass(slots=True)
class Plan:
    """What the balance block makes of this tick. Points on the ground are complex."""

    pressure: complex = 0j  # where the centre of pressure should be
    ground: float = 0.0  # the height there
    excess: complex = (
        0j  # how far beyond it balance would want the pressure, for the hips to make up
    )
    pivot: complex = 0j  # where on the stance foot the pressure belongs in a steady walk
    nominal: complex = 0j  # the foothold that the command alone would choose
    foothold: complex = 0j
    foothold_z: float = 0.0
    foothold_yaw: float = 0.0
    clearance: float = 0.0  # of known ground on the way, above the line to the foothold
    time_left: float = 0.0  # until the foot lands
    transfer_rate: float = 0.0  # 1/s


class Walk:
    """The state of a walk, as its primitives see it. Only a `Walker` makes one.

    Attributes:
        kinematics: The robot on this tick.
        goals: What the primitives ask for. Later primitives may alter what earlier ones wrote.
        walking: Whether the robot is taking steps, or about to.
        stance: The foot that bears the weight, or is taking it: 0 for left, 1 for right.
        progress: From 0 as the other foot lifts to 1 as it is due to land.
        elapsed: Since the last tick, in s.
    """

    def __init__(self, kinematics: Kinematics, build: Build, steering: Steering) -> None:
        self.kinematics = kinematics
        self.goals = Goals(joints=build.posture.copy())
        self.walking = False
        self.stance = 0
        self.progress = 0.0
        self.elapsed = 0.0
        self._build, self._steering = build, steering
        self._senses, self._plan = Senses(kinematics, build), Plan()
        self._ground: Ground | None = None
        self._swinging = False
        self._transfer = 0.0  # from 0 as a foot lands to 1 as the other lifts
        self._rolled = 0.0  # likewise, but it does not wait for the weight
        self._landed = False  # the back end found the swing foot stopped by the ground
        self._start_yaw = self._heading = 0.0  # the heading is that of the feet, never wrapped
        self._lifted_from, self._lifted_z = 0j, 0.0
        self._active: set[str] = set()
        self._ended: set[str] = set()
        self._started: set[str] = set()

    @property
    def time(self) -> float:
        """Of this tick's state, in s."""
        return self.kinematics.time

    @property
    def gait(self) -> Gait:
        """The four parameters as they stand."""
        now = self._steering
        return Gait(speed=now.speed, height=now.height, length=now.length, direction=now.direction)

    def active(self, primitive: str) -> bool:
        """Whether the primitive of this name is running."""
        return primitive in self._active

    def started(self, primitive: str) -> bool:
        """Whether it started on this tick."""
        return primitive in self._started

    def ended(self, primitive: str) -> bool:
        """Whether it ended on this tick."""
        return primitive in self._ended

    def _floor(self, side: int) -> float:
        """The height of the ground under a supporting foot."""
        foot = self._senses.feet[side]
        on_toes = self.goals._support[side] == "toe"
        return foot.z - self._build.sole.real * math.sin(foot.pitch) if on_toes else foot.z

    def _rest_goals(self) -> None:
        """What holds unless a primitive asks for something else."""
        goals = self.goals
        goals.joints[:] = self._build.posture
        goals._joint_rates.fill(0.0)
        goals._pitch_rate = [0.0, 0.0]
        goals.trunk = (0.0, 0.0, self._heading)
        if not self.walking:
            goals._support[:] = "sole", "sole"
            goals.pelvis_height = min(foot.z for foot in self._senses.feet) + self._build.hip_height

"""Where a walk is in its step, what its feet are to do, and what balance has planned."""

import math

from surefoot.body import Bearing, FootSense


class StepCycle:
    """The phase of a walk. Only its own methods change it.

    Attributes:
        walking: Whether the robot is taking steps, or about to.
        stance: The foot that bears the weight, or is taking it: 0 for left, 1 for right.
        progress: From 0 as the other foot lifts to 1 as it is due to land.
        transfer: From 0 as a foot lands to 1 as the other is due to lift.
        rolled: Likewise, but it does not wait for the weight.
        lifted_from: Where the swing foot left the ground; `lifted_z` is its height there.
    """

    walking: bool
    stance: int
    swinging: bool
    progress: float
    transfer: float
    rolled: float
    lifted_from: complex
    lifted_z: float

    def __init__(self) -> None:
        self.walking = self.swinging = False
        self.stance, self.lifted_from = 0, 0j
        self.progress = self.transfer = self.rolled = self.lifted_z = 0.0

    def begin(self, stance: int, transfer: float) -> None:
        self.walking, self.stance, self.transfer = True, stance, transfer

    def stand(self) -> None:
        self.walking = False

    def lift(self, foot: FootSense) -> None:
        self.swinging, self.progress, self.lifted_from, self.lifted_z = (
            True,
            0.0,
            foot.place,
            foot.z,
        )

    def swing_to(self, progress: float) -> None:
        self.progress = min(progress, 1.0)

    def land(self) -> None:
        self.stance, self.swinging, self.transfer, self.rolled = 1 - self.stance, False, 0.0, 0.0

    def shift_weight(self, transferred: float, rolled: float) -> None:
        self.transfer = min(self.transfer + transferred, 1.0)
        self.rolled = max(self.rolled + rolled, self.transfer)

    def step_back(self) -> None:
        """Give the weight back to the rear foot, so that the front one can step again."""
        self.stance, self.transfer, self.rolled = 1 - self.stance, 0.0, 1.0


class StepPlan:
    """What balance makes of this tick. Only `Planner`'s two phases write it.

    Points on the ground are complex.
    """

    pressure: complex  # where the centre of pressure should be
    rolling: complex  # how far from that it is for now, on its way from heel to toe
    ground: float  # the height there
    error: complex  # of the capture point, from that of the steps that were asked for
    excess: complex  # how far beyond it balance would want the pressure, for the hips to make up
    foothold: complex
    foothold_z: float
    clearance: float  # of known ground on the way, above the line to the foothold
    time_left: float  # until the foot lands
    transfer_rate: float  # 1/s

    def __init__(self) -> None:
        self.pressure = self.rolling = self.error = self.excess = self.foothold = 0j
        self.ground = self.foothold_z = self.clearance = self.time_left = self.transfer_rate = 0.0


class FootGoal:
    """What one foot is to do. Only `Footwork` writes it."""

    bearing: Bearing
    pitch: float  # positive with the toes down
    pitch_rate: float

    def __init__(self) -> None:
        self.bearing, self.pitch, self.pitch_rate = "sole", 0.0, 0.0

    def floor(self, foot: FootSense, half_length: float) -> float:
        """The height of the ground under the foot, while it supports."""
        return foot.z - half_length * math.sin(foot.pitch) if self.bearing == "toe" else foot.z


class FeetGoals:
    left: FootGoal
    right: FootGoal

    def __init__(self) -> None:
        self.left, self.right = FootGoal(), FootGoal()

    def of(self, side: int) -> FootGoal:
        return self.right if side else self.left

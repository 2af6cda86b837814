"""What the cascade's primitives read and write. Points on the ground are complex."""

import math
from dataclasses import dataclass, field

from surefoot._geometry import along, clip, facing, shortened, wrapped
from surefoot.body import Bearing, FootSense, Senses
from surefoot.errors import InputError
from surefoot.walking._cascade.pressure import PressureGauge
from surefoot.walking._cascade.settings import CascadeSettings
from surefoot.walking._cascade.steering import CascadeSteering
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.cycle import StepCycle
from surefoot.walking._gait.reach import FootReach
from surefoot.walking._gait.walk import Goals, Walk

_WIDTH_MARGIN = 0.03  # in legs: beyond the width at which the legs just clear each other
_HIP_BEHIND = 0.055  # in legs: how far the balance correction may hold the hips back


class StepGeometry:
    """The geometry of the step under way, worked out anew on every tick.

    Attributes:
        pelvis: Where the pelvis would be without the balance correction.
        onward: How far the step is a forward one: 1 from the base length on, 0 on the spot.
        yaw: The swing foot's goal: W_dir, as far as one step can turn.
        axis: The way that the body faces, between the stance foot and that goal.
        height: z of the pelvis while it walks.
        foot_error: From the swing heel to its goal on the last tick, in m.
        foot_gap: The horizontal part of that.
        lowering: Whether the stretching leg has begun to come down.
    """

    def __init__(
        self,
        able: Abilities,
        senses: Senses,
        steering: CascadeSteering,
        cycle: StepCycle,
        settings: CascadeSettings,
    ) -> None:
        self.senses, self.steering, self.settings = senses, steering, settings
        self.cycle, self._reach = cycle, FootReach(able)
        self.biped = biped = able.biped
        self.gauge = PressureGauge(senses, biped.weight)
        self.half_foot = biped.foot_length / 2
        self.support: list[Bearing] = ["sole", "sole"]
        self.pitch = [0.0, 0.0]  # each foot's goal
        self.slope = [0.0, 0.0]  # each foot's pitch when it was last flat on the ground
        self.short_of = 0j  # the swing foot's goal, from its foothold
        self.foot_error = self.foot_gap = math.inf
        self.lowering, self.from_rest = False, True
        # Low enough for the longest step, so that a step can be lengthened at its last moment.
        ankle = settings.most_length * settings.lowering_ahead + self.half_foot
        ankle += biped.ankle_offset.real + _HIP_BEHIND * biped.leg
        upright = math.sqrt((settings.extension * biped.leg) ** 2 - ankle**2)
        self._hip_height = min(biped.ankle_height + upright, biped.hip_height)

    @property
    def stance(self) -> FootSense:
        return self.senses.feet[self.cycle.stance]

    @property
    def other(self) -> FootSense:
        return self.senses.feet[1 - self.cycle.stance]

    def update(self, pelvis: complex) -> None:
        settings, stance = self.settings, self.stance
        self.pelvis, self._side = pelvis, 1 if self.cycle.stance else -1
        for side, foot in enumerate(self.senses.feet):
            if self.support[side] == "sole":
                self.slope[side] = foot.pitch
        self.onward = clip(self.steering.stride.real, -1.0, 1.0)
        turn = self._side * wrapped(
            self.senses.start_heading + self.steering.direction - stance.yaw
        )
        self._turn = self._side * clip(turn, -settings.turn_in, settings.turn_out)
        self.yaw, self.axis = stance.yaw + self._turn, facing(stance.yaw + self._turn / 2)
        self.height = stance.z + self._hip_height

    def on_sole(self, share: float) -> complex:
        """The point of the stance sole `share` of the way from heel to tip, in a forward step."""
        return self.stance.place + self.onward * (2 * share - 1) * self.half_foot * self.stance.axis

    @property
    def toe(self) -> complex:
        return self.on_sole(self.settings.toe_share)

    def within_sole(self, point: complex, share: float = 1.0) -> bool:
        local, sole = (point - self.stance.place) / self.stance.axis, self.biped.sole
        return abs(local.real) < share * sole.real and abs(local.imag) < share * sole.imag

    def place(self, pelvis: complex, ahead: float, aside: float) -> complex:
        """The swing sole's centre with its heel `ahead` of and `aside` from under `pelvis`."""
        biped, steering, stance = self.biped, self.steering, self.stance
        least = self._reach.least_width(self._turn) + _WIDTH_MARGIN * biped.leg
        width = max(aside if steering.moving else biped.width, least)
        # The leading foot makes a whole stride's way aside, and the other closes up.
        width += max(2 * self._side * steering.stride.imag * steering.base_step, 0.0)
        ahead += along(pelvis - stance.place, stance.axis) + self.onward * self.half_foot
        return stance.place + complex(ahead, self._side * width) * self.axis

    def landing(self, pelvis: complex) -> complex:
        ahead = self.settings.lowering_ahead * self.steering.stride.real
        return self.place(pelvis, ahead, self.settings.stretching_aside)

    def within_reach(self, heel: complex, z: float) -> complex:
        """The place nearest to `heel`, at that height, for which the swing knee stays bent."""
        biped, senses = self.biped, self.senses
        hip, ankle = biped.hip_offset, biped.ankle_offset + self.half_foot
        if self._side < 0:
            hip, ankle = hip.conjugate(), ankle.conjugate()
        pitch = self.pitch[1 - self.cycle.stance]
        tilted = complex(ankle.real, biped.ankle_height) * facing(-pitch)
        spread = heel + complex(tilted.real, ankle.imag) * facing(self.yaw)
        spread -= senses.pelvis + hip * self.axis
        room = (self.settings.extension * biped.leg) ** 2 - (senses.pelvis_z - z - tilted.imag) ** 2
        return heel - spread + shortened(spread, math.sqrt(max(room, 0.04 * biped.leg**2)))

    def heel_rise(self) -> float:
        """The pitch that the other foot needs, for being so far behind the pelvis."""
        biped, foot = self.biped, self.other
        behind = along(self.pelvis - foot.place, foot.axis) - 1.5 * self.half_foot
        return self.settings.heel_rise * max(behind, 0.0) / biped.leg

    def lowest(self, foot: FootSense) -> float:
        """The height of a sole's lowest point above the stance sole."""
        return foot.z - self.half_foot * abs(math.sin(foot.pitch)) - self.stance.z


@dataclass(slots=True, kw_only=True)
class CascadeGoals(Goals):
    """`walk.goals` under the cascade, which also has the pelvis's place and the cruise speeds.

    Here `lift` is the height of the heel above `foothold`.

    Attributes:
        pelvis: (x, y) over which the pelvis should go.
        pelvis_speed: Its cruise speed in the base walk, in m/s. `Gait.speed` multiplies it.
        foot_speed: Likewise for the swing heel.
    """

    pelvis: tuple[float, float] = (0.0, 0.0)
    pelvis_speed: float = 0.0
    foot_speed: float = 0.0
    _step: StepGeometry = field(kw_only=True)

    def _send_pelvis(self, place: complex, speed: float) -> None:
        self.pelvis, self.pelvis_speed = (place.real, place.imag), speed
        self.pelvis_height = self._step.height


def parts_of(walk: Walk) -> tuple[CascadeGoals, StepGeometry]:
    if not isinstance(walk.goals, CascadeGoals):
        raise InputError('the primitives of surefoot.walking.cascade need back_end="cascade"')
    return walk.goals, walk.goals._step

"""The three primitives that carry the body over the steps (Borovac and Raković 2016)."""

import math

from surefoot._geometry import along, clip, facing, smoothstep
from surefoot.walking._gait.leg_primitives import spare_ankle
from surefoot.walking._gait.primitive import Primitive
from surefoot.walking._gait.settings import SETTINGS
from surefoot.walking._gait.walk import Walk

_LOWEST = 0.7  # of the hips' standing height
_WIDEST_SWING = 0.3  # in legs: of a hand, each way


class ForwardInclination(Primitive):
    """Carries the pelvis over the stance foot, as high as the legs' reach at landing allows.

    It starts with the bending, and ends when the heel touches.
    """

    name = "forward_inclination"

    def starts(self, walk: Walk) -> bool:
        return walk.started("leg_bending")

    def steer(self, walk: Walk) -> None:
        build, senses, plan = walk._build, walk._senses, walk._plan
        stance = senses.feet[walk.stance]
        if walk.goals._support[walk.stance] == "toe" or self._past_toes(walk):
            spare_ankle(walk, walk.stance)
        # Where the pendulum takes the pelvis by the time that each leg is at its longest.
        angle = senses.frequency * plan.time_left
        travel = (senses.com - plan.pressure) * (math.cosh(angle) - 1)
        travel += senses.com_velocity * math.sinh(angle) / senses.frequency
        landing = senses.pelvis + travel
        leaving = landing + 0.5 * walk._steering.double_support * senses.com_velocity
        floor = plan.foothold_z + min(walk.goals.lift, 0.0)
        rear = stance.z + _reach(walk, walk.stance, stance.place, stance.axis, leaving)
        front = floor + _reach(
            walk, 1 - walk.stance, plan.foothold, facing(plan.foothold_yaw), landing
        )
        ground = stance.z + (floor - stance.z) * smoothstep(walk.progress)
        tallest = max(build.hip_height, build.ankle_height + SETTINGS.upright * build.longest_leg)
        height = min(
            ground + (build.hip_height if walk._steering.careful else tallest), rear, front
        )
        walk.goals.pelvis_height = max(height, min(stance.z, floor) + _LOWEST * build.hip_height)

    def ends(self, walk: Walk) -> bool:
        return walk.ended("leg_stretching")

    def _past_toes(self, walk: Walk) -> bool:
        """Only then can the robot go on with its pressure at the toes."""
        stance = walk._senses.feet[walk.stance]
        return (
            along(walk._senses.capture_point - stance.place, stance.axis) > walk._build.sole.real
            and walk._build.tiptoe_load >= 0.9
        )


def _reach(walk: Walk, side: int, sole: complex, axis: complex, pelvis: complex) -> float:
    """How high above a sole the pelvis can be, when it is over `pelvis`."""
    build = walk._build
    hip, ankle = build.hip_offset, build.ankle_offset
    if side:
        hip, ankle = hip.conjugate(), ankle.conjugate()
    spread = pelvis + hip * facing(walk._heading) - sole - ankle * axis
    # The leg may slant sideways in the stance already, where the hips are narrower than the feet.
    slant = build.width / 2 + build.ankle_offset.imag - build.hip_offset.imag
    longest = build.longest_leg**2 + slant**2
    return build.ankle_height + math.sqrt(max(longest - abs(spread) ** 2, 0.0))


class UprightTrunk(Primitive):
    """Keeps the trunk upright and facing the way of the feet, for as long as the robot walks."""

    name = "upright_trunk"

    def starts(self, walk: Walk) -> bool:
        return walk.walking

    def steer(self, walk: Walk) -> None:
        walk.goals.trunk = (0.0, 0.0, walk._heading)

    def ends(self, walk: Walk) -> bool:
        return not walk.walking


class ArmSwing(Primitive):
    """Swings each hand fore and aft with the opposite foot, for as long as the robot walks."""

    name = "arm_swing"

    def starts(self, walk: Walk) -> bool:
        return walk.walking

    def begin(self, walk: Walk) -> None:
        # The left hand goes forward by as much as the right goes back.
        self._swing = walk._build.arm_swing[0] - walk._build.arm_swing[1]

    def steer(self, walk: Walk) -> None:
        left, right = walk._senses.feet
        gain = 0.5 * SETTINGS.arm_swing / facing(walk._heading)
        ahead = ((right.place - left.place) * gain).real
        most = _WIDEST_SWING * walk._build.leg
        walk.goals.joints += clip(ahead, -most, most) * self._swing
        rate = 0.5 * ((right.velocity - left.velocity) * gain).real
        walk.goals._joint_rates += rate * self._swing

    def ends(self, walk: Walk) -> bool:
        return not walk.walking

"""Carrying the body over the steps: the pelvis's height, the trunk and the arms."""

import math
from typing import Any

from surefoot._geometry import Follower, clip, euler_quaternion, facing, shortened, smoothstep
from surefoot.body import Senses, Targets, stride_drop
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.course import Course
from surefoot.walking._gait.cycle import StepCycle, StepPlan
from surefoot.walking._gait.steering import Steering


def swing_arms(able: Abilities, senses: Senses) -> complex:
    """How far the left hand should be ahead of its place, + i how fast that changes."""
    left, right, settings = senses.foot(0), senses.foot(1), able.settings
    gain, most = (
        settings.arm_swing / 2 / facing(senses.heading),
        settings.widest_swing * able.biped.leg,
    )
    rate = settings.arm_swing_feed * ((right.velocity - left.velocity) * gain).real
    return complex(clip(((right.place - left.place) * gain).real, -most, most), rate)


class Carriage:
    """Works out how high the legs let the pelvis be, and writes the targets above the feet."""

    _able: Abilities
    _senses: Senses
    _steering: Steering
    _cycle: StepCycle
    _plan: StepPlan
    _course: Course
    _z: Follower
    _yaw: Follower

    def __init__(
        self,
        able: Abilities,
        senses: Senses,
        steering: Steering,
        cycle: StepCycle,
        plan: StepPlan,
        course: Course,
    ) -> None:
        self._able, self._senses, self._steering = able, senses, steering
        self._cycle, self._plan, self._course = cycle, plan, course
        settings, scale = able.settings, able.biped.time_scale
        most = settings.height_acceleration * able.biped.gravity
        self._z = Follower(settings.height_frequency / scale, most)
        self._yaw = Follower(settings.yaw_frequency / scale, settings.yaw_acceleration / scale**2)
        self.start(0.0)

    def start(self, climb: float) -> None:
        self._z.start(self._senses.pelvis_z, climb)
        self._yaw.start(self._senses.heading, 0.0)

    def standing_height(self) -> float:
        biped = self._able.biped
        drop = max(stride_drop(biped, self._senses), self._senses.crouch)
        return self._senses.ground + biped.hip_height - drop

    def walking_height(self, lift: float) -> float:
        """As high as the legs' reach allows, as the next foot lands and as the other leaves."""
        able, biped, senses, plan = self._able, self._able.biped, self._senses, self._plan
        side, omega = self._cycle.stance, senses.frequency
        stance, angle = senses.foot(side), omega * plan.time_left
        # Where the pendulum takes the pelvis by the time that each leg is at its longest.
        travel = (senses.com - plan.pressure) * (math.cosh(angle) - 1)
        landing = senses.pelvis + (travel + senses.com_velocity * math.sinh(angle) / omega)
        leaving = landing + self._steering.double_support / 2 * senses.com_velocity
        floor = plan.foothold_z + min(lift, 0.0)
        rear = stance.z + self._reach(side, stance.place, stance.axis, leaving)
        front = floor + self._reach(1 - side, plan.foothold, facing(self._course.yaw), landing)
        tallest = biped.hip_height
        if not self._steering.careful:
            tallest = max(tallest, biped.ankle_height + able.settings.upright * able.longest_leg)
        ground = stance.z + (floor - stance.z) * smoothstep(self._cycle.progress)
        lowest = min(stance.z, floor) + able.settings.lowest * biped.hip_height
        if senses.crouch:
            rising = max(1 - senses.crouch / (0.1 * biped.leg), 0.0) * (tallest - biped.hip_height)
            tallest = biped.hip_height + rising - senses.crouch
        return max(min(ground + tallest, rear, front), lowest - senses.crouch)

    def write(self, targets: Targets, goals: Any) -> None:
        plan, senses, z, yaw = self._plan, self._senses, self._z, self._yaw
        targets.pressure = (plan.pressure.real, plan.pressure.imag, plan.ground)
        z.follow(goals.pelvis_height, 0.0, 0.0, senses.elapsed)
        targets.pelvis_height = (
            0.0,
            0.0,
            z.position,
            0.0,
            0.0,
            z.velocity,
            0.0,
            0.0,
            z.acceleration,
        )
        yaw.follow(senses.heading, 0.0, 0.0, senses.elapsed)
        turning = (0.0, 0.0, yaw.velocity, 0.0, 0.0, yaw.acceleration)
        roll, pitch, heading = goals.trunk
        targets.pelvis = euler_quaternion(0.0, 0.0, yaw.position) + turning
        targets.trunk = (
            euler_quaternion(roll, pitch, heading - senses.heading + yaw.position) + turning
        )
        self._turn_with_the_fall(targets)

    def _turn_with_the_fall(self, targets: Targets) -> None:
        """An upper body that turns the way of the fall acts like pressure beyond the sole."""
        biped, settings, excess = self._able.biped, self._able.settings, self._plan.excess
        targets.momentum_effort = min(abs(excess) / (settings.full_excess * biped.leg), 1.0)
        if targets.momentum_effort:
            moment = 1j * shortened(excess, settings.most_excess * biped.leg) * biped.weight
            targets.momentum = (0.0, 0.0, 0.0, moment.real, moment.imag, 0.0)

    def _reach(self, side: int, sole: complex, axis: complex, pelvis: complex) -> float:
        """How high above a sole the pelvis can be, when it is over `pelvis`."""
        biped = self._able.biped
        hip, ankle = biped.hip_offset, biped.ankle_offset
        if side:
            hip, ankle = hip.conjugate(), ankle.conjugate()
        spread = pelvis + hip * facing(self._senses.heading) - sole - ankle * axis
        # The leg slants sideways in the stance already, if the hips are narrower than the feet.
        slant = biped.width / 2 + biped.ankle_offset.imag - biped.hip_offset.imag
        longest = self._able.longest_leg**2 + slant**2
        return biped.ankle_height + math.sqrt(max(longest - abs(spread) ** 2, 0.0))

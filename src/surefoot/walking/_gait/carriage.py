"""Carrying the body over the steps: the pelvis's height, the trunk and the arms."""

import math
from typing import Any

from surefoot._geometry import Follower, clip, dot, euler_quaternion, facing, shortened, smoothstep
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
    _nod: Follower
    _twirl: Follower
    _waddle: Follower
    _over: complex  # where the pelvis was when its height was last worked out
    _risen: float  # from 0 in a stand to 1 after a step: how much of a straighter leg it uses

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
        self._nod = Follower(settings.nod_frequency / scale, math.inf)
        self._twirl = Follower(settings.nod_frequency / scale, math.inf)
        self._waddle = Follower(settings.waddle_frequency / scale, math.inf)
        self.start(0.0)

    def start(self, climb: float) -> None:
        self._z.start(self._senses.pelvis_z, climb)
        self._yaw.start(self._senses.heading, 0.0)
        self._over, self._risen = self._senses.pelvis, 0.0
        self._nod.start(0.0, 0.0)
        self._twirl.start(0.0, 0.0)
        self._waddle.start(0.0, 0.0)

    def standing_height(self) -> float:
        biped, self._over, self._risen = self._able.biped, self._senses.pelvis, 0.0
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
        # On a slope it keeps to a plane, in which the pendulum is still linear.
        slope, self._over = self._course.footing.slope, senses.pelvis
        rear -= dot(slope, leaving - senses.pelvis)
        front -= dot(slope, landing - senses.pelvis)
        here = stance.z + dot(slope, senses.pelvis - stance.place)
        floor -= dot(slope, plan.foothold - senses.pelvis)
        # A real robot keeps its knees bent: with its errors, a straight one snaps through.
        tallest, tall = biped.hip_height, not (self._steering.careful or senses.supervised)
        if tall:
            self._risen = min(self._risen + senses.elapsed / able.step_time, 1.0)
            straight = biped.ankle_height + able.settings.upright * able.longest_leg
            tallest += smoothstep(self._risen) * max(straight - tallest, 0.0)
        ground = here + (floor - here) * smoothstep(self._cycle.progress)
        lowest = min(here, floor) + able.settings.lowest * biped.hip_height
        if senses.crouch:
            rising = max(1 - senses.crouch / (0.1 * biped.leg), 0.0) * (tallest - biped.hip_height)
            tallest = biped.hip_height + rising - senses.crouch
        level = min(ground + tallest, rear, front)
        if tall:  # it vaults over a straighter leg, and is down again in time
            share = min(self._cycle.progress / able.settings.vaulted_by, 1.0)
            level += able.settings.vault * (ground + tallest - level) * math.sin(math.pi * share)
        level -= able.settings.slope_crouch * abs(slope) * biped.leg
        return max(level, lowest - senses.crouch)

    def write(self, targets: Targets, goals: Any, swing: complex) -> None:
        """`swing` is the acceleration of the foot in the air."""
        plan, senses, z, yaw = self._plan, self._senses, self._z, self._yaw
        pressure = plan.pressure + plan.rolling
        targets.pressure = (pressure.real, pressure.imag, plan.ground)
        settings, slope = self._able.settings, self._course.footing.slope
        careful = self._steering.careful
        rate = settings.stair_frequency if careful else settings.height_frequency
        z.frequency = rate / self._able.biped.time_scale
        height = goals.pelvis_height + dot(slope, senses.pelvis - self._over)
        climb = dot(slope, senses.com_velocity) if self._cycle.walking else 0.0
        z.follow(height, climb, 0.0, senses.elapsed)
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
        nod, twirl, ahead = self._nod, self._twirl, facing(yaw.position)
        push = 0.0 if careful else dot(swing, ahead) / self._able.biped.leg
        nod.follow(0.0, 0.0, settings.nod * push, senses.elapsed)
        twirl.follow(
            0.0, 0.0, (-1 if self._cycle.stance else 1) * settings.twirl * push, senses.elapsed
        )
        waddle = self._lean_over_the_hip()
        spin = ahead * (waddle.velocity + 1j * nod.velocity)
        turn = ahead * (waddle.acceleration + 1j * nod.acceleration)
        roll, pitch, heading = goals.trunk
        roll += waddle.position
        targets.pelvis = (
            *euler_quaternion(waddle.position, nod.position, yaw.position + twirl.position),
            *(spin.real, spin.imag, yaw.velocity + twirl.velocity),
            *(turn.real, turn.imag, yaw.acceleration + twirl.acceleration),
        )
        targets.trunk = (
            *euler_quaternion(roll, pitch + nod.position, heading - senses.heading + yaw.position),
            *(spin.real, spin.imag, yaw.velocity),
            *(turn.real, turn.imag, yaw.acceleration),
        )
        self._turn_with_the_fall(targets)

    def _lean_over_the_hip(self) -> Follower:
        """A real robot whose hips can barely hold it level rolls towards each stance foot, and
        falls back all through the swing. Both the lean and the fall spare the hip."""
        cycle, time = self._cycle, self._steering.step_time
        most = self._able.waddle if cycle.walking and self._senses.supervised else 0.0
        double, pull = self._steering.double_support / time, 4 * most * (2 * cycle.stance - 1)
        done = double * (cycle.transfer - 0.5)
        if cycle.swinging:
            done = double / 2 + (1 - double) * cycle.progress
        lean, rate = pull * done * (1 - abs(done)), pull * (1 - 2 * abs(done)) / time
        fall = -2 * pull / (time * time) if cycle.swinging else 0.0
        self._waddle.follow(lean, rate, fall, self._senses.elapsed)
        return self._waddle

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
        spare = self._able.settings.supervised_spare if self._senses.supervised else 0.0
        longest = ((1 - spare) * self._able.longest_leg) ** 2 + slant**2
        return biped.ankle_height + math.sqrt(max(longest - abs(spread) ** 2, 0.0))

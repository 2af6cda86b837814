"""The crouch and the lean that are asked for, held to what the legs can do, and smoothed."""

import math
from typing import Any

import numpy as np

from surefoot._geometry import Follower, Turn, Vec, clip, euler_turn, facing, smoothstep
from surefoot.body._anatomy import Anatomy, ArmReach, Biped
from surefoot.body._senses import Senses
from surefoot.body._shortfall import Shortfall
from surefoot.body._squat import squat_of
from surefoot.body._targets import Numbers, Targets

_FREQUENCY: float = 1.0  # in sqrt(g/z), with which it follows its orders
_SINKING: float = 0.25  # in g: the most acceleration of the pelvis
_TURNING: float = 0.5  # in rad g/z: likewise of the trunk
_SETTLED: float = 1e-5  # m or rad, and per s
_TOO_DEEP: float = 0.03  # in legs below its goal: the feet wait until it has risen
_REPLAN: float = 0.02  # s between looks at targets that move
_PELVIS_ROLL: float = 0.15  # rad: the most that the hips add to the waist's range
_PELVIS_YAW: float = 0.3
_BACKWARDS: float = 0.3  # rad: the most pitch that way
_FORWARDS: float = 1.4
_ARMS: float = 0.5  # of the thighs' pitch: the arms hang that far forward, clear of the knees
_GRAIN: float = 0.01  # in arms: a low target that moves less changes nothing
_LOW: float = 0.2  # in arms below where the hand hangs: from there on a target counts in full
_NOTED: float = 0.005  # m or rad: a smaller shortfall is not worth a word


class Posture:
    """Skills read the crouch from `Senses`. The lean is added to their targets here.

    Attributes:
        asked: The user's "crouch", "roll", "pitch" and "yaw", as far as they were given.
        active: Whether it is anything but the stance, or is asked to be.
        too_deep: It is lower than it may be for what the feet are to do.
        lean: The pelvis's pitch.
        arms_taken: Another places the arms, so it does not swing them clear of the knees.
    """

    asked: dict[str, float]
    active: bool
    too_deep: bool
    lean: float
    arms_taken: bool
    _anatomy: Anatomy
    _squat: Any
    _points: list[Any]
    _speed: float
    _age: float  # since the goals were worked out
    _stale: bool
    _lost: float  # of the crouch
    _followers: list[Follower]  # the crouch; the torso's roll, pitch and yaw; the pelvis's
    _goals: list[float]
    _joints: Any  # (joints,) what it adds to the posture; `None` while that is still to be found

    def __init__(self, anatomy: Anatomy) -> None:
        self._anatomy, self._squat, self.arms_taken = anatomy, None, False
        rate, turning = _FREQUENCY * anatomy.frequency, _TURNING * anatomy.frequency**2
        self._followers = [Follower(rate, _SINKING * anatomy.gravity)]
        self._followers += [Follower(rate, turning) for _ in range(6)]
        self.reset()

    def prepare(self) -> None:
        """Work out, ahead of the ticks, what a biped's legs can do."""
        assert isinstance(self._anatomy, Biped)
        self._squat = squat_of(self._anatomy)

    def reset(self) -> None:
        self.asked, self._points, self._goals, self._joints = {}, [], [0.0] * 7, None
        self.active = self.too_deep = self._stale = False
        self.lean, self._lost, self._speed, self._age = 0.0, 0.0, 0.0, math.inf
        for index in range(7):
            self._follower(index).start(0.0, 0.0)

    def ask(self, orders: dict[str, float]) -> None:
        self.asked.update(orders)
        self.active = self._stale = True

    def low_point(self, senses: Senses, index: int, goal: Vec, always: bool) -> list[Any]:
        """What `stoop_for` takes for a hand's goal in the world: nothing, unless it is low."""
        arm: ArmReach = self._anatomy.arms[index]
        z, grain = goal.z - senses.ground, _GRAIN * arm.length
        if self._squat is None or not (always or z < arm.hand_height):
            return []
        middle = (senses.foot(0).place + senses.foot(1).place) / 2
        place = (complex(goal.x, goal.y) - middle) / facing(senses.heading) / grain
        place, z = grain * complex(round(place.real), round(place.imag)), grain * round(z / grain)
        need = 1.0 if always else smoothstep((arm.hand_height - z) / (_LOW * arm.length))
        return [(index, place, z, need)]

    def stoop_for(self, points: list[Any]) -> None:
        """Sink and lean as far as it takes to reach these, which `Squat.stoop` describes."""
        if self._squat is not None and points != self._points:
            self._points = points
            self.active = self._stale = True

    def advance(self, senses: Senses, speed: float) -> None:
        """`speed` is that of the steps to come: zero for none, infinite if they need it tall."""
        self._age += senses.elapsed
        if (speed > 0) != (self._speed > 0) or (
            (self._stale or speed != self._speed) and self._age >= _REPLAN
        ):
            self._speed, self._age, self._stale = speed, 0.0, False
            self._choose_goals()
        moving = False
        for index in range(7):
            follower = self._follower(index)
            goal: float = self._goals[index]
            follower.follow(goal, 0.0, 0.0, senses.elapsed)
            if abs(follower.position - goal) + abs(follower.velocity) > _SETTLED:
                moving = True
            else:
                follower.start(goal, 0.0)
        crouch, self.lean = self._follower(0), self._follower(5).position
        senses.crouch, senses.crouch_rate = crouch.position, crouch.velocity
        senses.posed = max(crouch.position / self._anatomy.com_height, self._tilt())
        deep = crouch.position - self._goals[0] > _TOO_DEEP * self._anatomy.limbs.leg_length
        self.too_deep = speed > 0 and deep
        if moving:
            self._joints = None
        elif not (self._stale or self._points or any(self._goals) or any(self.asked.values())):
            self.active = False

    def apply(self, senses: Senses, targets: Targets) -> None:
        """Add the lean to the attitudes that the skill has just written, and bend the joints."""
        if not senses.posed:
            return
        heading = euler_turn(0.0, 0.0, senses.heading)
        targets.trunk = self._leant(targets.trunk, 1, heading)
        targets.pelvis = self._leant(targets.pelvis, 4, heading)
        if self._joints is None:
            at = [each.position for each in self._followers]
            legs = (*self._squat.pitches(at[0], at[2]), at[5])
            waist = np.subtract(at[1:4], at[4:])
            self._joints = np.dot(legs, self._squat.leg_motion) + waist @ self._squat.waist_motion
            if not self.arms_taken:
                self._joints += max(at[2] - _ARMS * legs[1], 0.0) * self._squat.arm_motion
        targets.posture[0] += self._joints

    def shortfalls(self) -> list[Shortfall]:
        if math.isinf(self._speed):
            reasons = ["it stands tall and upright for these steps"] * 4
        else:
            doing = "walk lower at this speed" if self._speed else "squat lower"
            reasons = [
                f"its joints do not let it {doing}",
                *["its waist and hips go no further"] * 3,
            ]
            if self._goals[2] > max(self.asked.get("pitch", 0.0), 0.0):
                reasons[2] = "it must lean further to crouch or to reach so low"
        found = []
        for index, name in enumerate(("crouch", "roll", "pitch", "yaw")):
            gap = abs(self.asked.get(name, self._goals[index]) - self._goals[index])
            gap, unit = (gap, "rad") if index else (self._lost, "m")
            if gap > _NOTED:
                found.append(Shortfall(name, gap, unit, reasons[index]))
        return found

    def _follower(self, index: int) -> Follower:
        return self._followers[index]

    def _tilt(self) -> float:
        total = 0.0
        for index in range(1, 4):
            total += abs(self._follower(index).position)
        return total

    def _choose_goals(self) -> None:
        squat, asked, speed = self._squat, self.asked, self._speed
        if math.isinf(speed):
            self._goals, self._lost = [0.0] * 7, asked.get("crouch", 0.0)
            return
        crouch: float = asked.get("crouch", 0.0)
        pitch: float = asked.get("pitch", 0.0)
        tipping: float = max(pitch, squat.least_lean(min(crouch, squat.deepest(speed)), speed))
        crouch = wanted = max(crouch - squat.tipped(tipping), 0.0) if crouch else 0.0
        if self._points:
            lower, further = squat.stoop(self._points, min(crouch, squat.deepest(0.0)))
            crouch, pitch = max(crouch, lower), max(pitch, further) if further > _NOTED else pitch
        crouch = min(crouch, squat.deepest(speed))
        self._lost = wanted - crouch
        needed: float = squat.least_lean(crouch, speed)
        if needed:
            pitch = max(pitch, needed)
        least, most, folded = squat.hip_room(crouch, pitch, speed > 0)
        yaw, pelvis_yaw = self._shared(asked.get("yaw", 0.0), 2, 0.0 if speed else _PELVIS_YAW)
        pitch = clip(pitch, -_BACKWARDS, squat.stepping_lean if speed else _FORWARDS)
        pitch = clip(pitch, least + squat.waist[1, 0], max(folded, needed))
        pelvis_pitch = clip(pitch, least, most)
        rolled = (yaw - pelvis_yaw) * math.sin(pelvis_pitch)  # by a twist on a pelvis that leans
        roll, pelvis_roll = self._shared(asked.get("roll", 0.0) - rolled, 0, _PELVIS_ROLL)
        self._goals = [crouch, roll + rolled, pitch, yaw, pelvis_roll, pelvis_pitch, pelvis_yaw]

    def _shared(self, angle: float, axis: int, spare: float) -> tuple[float, float]:
        """The torso's angle and the pelvis's, which turns only as the waist runs out."""
        low, high = self._squat.waist[axis].tolist()
        angle = clip(angle, low - spare, high + spare)
        return angle, angle - clip(angle, low, high)

    def _leant(self, motion: Numbers, first: int, heading: Turn) -> Numbers:
        if not motion:
            return motion
        roll, pitch, yaw = (
            self._follower(first),
            self._follower(first + 1),
            self._follower(first + 2),
        )
        lean = euler_turn(roll.position, pitch.position, yaw.position)
        turn = Turn(motion[0], Vec(motion[1], motion[2], motion[3])).after(lean)
        spin = heading.apply(Vec(roll.velocity, pitch.velocity, yaw.velocity))
        spin = spin.plus(Vec(motion[4], motion[5], motion[6]), 1.0)
        return (turn.w, turn.v.x, turn.v.y, turn.v.z, spin.x, spin.y, spin.z, *motion[7:])

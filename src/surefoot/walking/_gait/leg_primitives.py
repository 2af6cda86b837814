"""The four primitives of a step, in their order (Borovac and Raković 2016)."""

import math

from surefoot._geometry import along, smoothstep
from surefoot.walking._gait.primitive import Primitive
from surefoot.walking._gait.settings import SETTINGS
from surefoot.walking._gait.walk import Walk

_SOLE_DOWN = 0.7  # the share of double support in which the front sole comes down
_ROLL_SPEED = 0.75  # in ω: of a sole that comes down
_ANKLE_MARGIN = 0.12  # rad: the heel rises this far from the end of the ankle's range
_TOP = 0.5  # the progress at which the swing foot is highest
_EARLIEST_LANDING = 0.6  # progress before which a touch is a scuff
_STEEPNESS = 0.3  # of the foot's path as it leaves and meets the ground; 1 is a half sine
_SEARCH_SPEED = 0.15  # in sqrt(g z): of a foot that is late, going down to find the ground
_LEAST_GAP = 0.04  # in legs, fore and aft, between two edges that bear the weight
_SHORTEST_ROLL = 0.12  # in legs: shorter steps are flat-footed


class WeightTransfer(Primitive):
    """Moves the weight onto the front foot while the rear one rolls onto its toes.

    It starts when the front sole is down, or a walk begins, and ends when the rear foot is free.
    """

    name = "weight_transfer"

    def starts(self, walk: Walk) -> bool:
        return (
            walk.walking
            and not walk._swinging
            and not walk.active("foot_contact")
            and not (walk.ended(self.name))
        )

    def steer(self, walk: Walk) -> None:
        walk.goals._support[walk.stance] = "sole"
        _unload_rear_foot(walk)

    def ends(self, walk: Walk) -> bool:
        return walk._transfer >= 1 or not walk.walking


class LegBending(Primitive):
    """Lifts the free foot and starts it towards its foothold.

    It starts when the weight has been transferred, and ends with the foot at its highest.
    """

    name = "leg_bending"

    def starts(self, walk: Walk) -> bool:
        return walk.walking and walk.ended("weight_transfer")

    def begin(self, walk: Walk) -> None:
        swing = 1 - walk.stance
        foot = walk._senses.feet[swing]
        walk._swinging, walk._landed, walk.progress = True, False, 0.0
        walk._lifted_from, walk._lifted_z = foot.place, foot.z
        walk.goals._support[swing] = "air"
        self._pitch = foot.pitch

    def steer(self, walk: Walk) -> None:
        _swing(walk)
        # The toes keep dropping for a moment, as they were, before they come up.
        walk.goals._pitch[1 - walk.stance] = self._pitch * (
            1 - smoothstep(walk.progress / _TOP) / 2
        )

    def ends(self, walk: Walk) -> bool:
        return walk.progress >= _TOP


class LegStretching(Primitive):
    """Brings the free foot down on its foothold, toes raised, and on down until it finds ground.

    It starts when the bending has ended, and ends when the heel touches.
    """

    name = "leg_stretching"

    def starts(self, walk: Walk) -> bool:
        return walk.ended("leg_bending")

    def begin(self, walk: Walk) -> None:
        self._pitch = walk.goals._pitch[1 - walk.stance]

    def steer(self, walk: Walk) -> None:
        _swing(walk)
        # The toes rise no further than they can come down gently while both feet support.
        most = _ROLL_SPEED * _SOLE_DOWN * walk._steering.double_support / walk._build.time_scale
        raised = -min(SETTINGS.heel_strike * _rolling_step(walk, walk._plan.foothold), most)
        share = smoothstep((walk.progress - _TOP) / (0.9 - _TOP))
        walk.goals._pitch[1 - walk.stance] = self._pitch + share * (raised - self._pitch)

    def ends(self, walk: Walk) -> bool:
        if walk.progress < _EARLIEST_LANDING:
            return False
        load = walk._senses.feet[1 - walk.stance].load
        return walk._landed if load is None else load > SETTINGS.touchdown_load * walk._build.weight


class FootContact(Primitive):
    """Lowers the front sole about its heel, and makes that foot the stance foot.

    It starts when the heel touches, and ends when the sole is down.
    """

    name = "foot_contact"

    def starts(self, walk: Walk) -> bool:
        return walk.ended("leg_stretching")

    def begin(self, walk: Walk) -> None:
        walk.stance, walk._swinging, walk._transfer = 1 - walk.stance, False, 0.0
        walk._rolled = 0.0
        self._pitch = walk._senses.feet[walk.stance].pitch
        on_heel = walk._build.ankles and max(walk.goals._pitch[walk.stance], self._pitch) < -0.02
        walk.goals._support[walk.stance] = "heel" if on_heel else "sole"

    def steer(self, walk: Walk) -> None:
        walk.goals._pitch[walk.stance] = self._pitch * max(1 - walk._rolled / _SOLE_DOWN, 0.0)
        walk.goals._pitch_rate[walk.stance] = (
            -0.7 * self._pitch / (_SOLE_DOWN * walk._steering.double_support)
        )
        _unload_rear_foot(walk)

    def ends(self, walk: Walk) -> bool:
        return walk._rolled >= _SOLE_DOWN or not walk.walking


def _rolling_step(walk: Walk, other: complex) -> float:
    """How far, in legs, `other` is ahead of the stance foot, if that calls for heel and toe."""
    build, stance = walk._build, walk._senses.feet[walk.stance]
    if not build.ankles or walk._steering.velocity.real <= 0 or walk._steering.careful:
        return 0.0
    ahead = ((other - stance.place) / stance.axis).real / build.leg
    if ahead <= 0 and walk._swinging:
        return 0.0
    return ahead * smoothstep(abs(ahead) / _SHORTEST_ROLL - 1)


def spare_ankle(walk: Walk, side: int) -> bool:
    """Raise a supporting foot's heel if its ankle can bend no further. Returns whether it must."""
    build, goals = walk._build, walk.goals
    if not build.ankles:
        return False
    ankle, kinematics = build.ankles[side], walk.kinematics
    angle = kinematics._qpos[ankle.qpos] + 0.15 * build.time_scale * kinematics._qvel[ankle.dof]
    excess = float(ankle.way * (angle - ankle.limit)) + _ANKLE_MARGIN
    if excess <= 0:
        return False
    goals._support[side], goals._pitch[side] = "toe", walk._senses.feet[side].pitch + excess
    return True


def _unload_rear_foot(walk: Walk) -> None:
    goals, rear = walk.goals, 1 - walk.stance
    walk._transfer = min(walk._transfer + walk._plan.transfer_rate * walk.elapsed, 1.0)
    goals._trailing_load = 1 - walk._transfer
    raised = min(SETTINGS.toe_off * -_rolling_step(walk, walk._senses.feet[rear].place), 0.35)
    double = walk._steering.double_support
    walk._rolled = max(walk._rolled + walk.elapsed / double, walk._transfer)
    if spare_ankle(walk, rear):
        return
    if goals._support[rear] == "sole":
        goals._pitch[rear] = walk._senses.feet[rear].pitch
        in_time = walk._transfer < 0.8 and goals._trailing_load <= walk._build.tiptoe_load
        propped = goals._pitch[rear] < -0.12  # its toes may be on an edge, and slip off it
        if raised > 0.02 and in_time and not propped and not _edges_in_line(walk):
            goals._support[rear] = "toe"
    elif walk._rolled < 1.5:
        goals._pitch[rear] += max(raised, 0.0) * walk.elapsed / double


def _edges_in_line(walk: Walk) -> bool:
    """Whether the rear toes and a front heel, on their own, would leave a support with no area."""
    build, front, rear = walk._build, *walk._senses.feet[:: -1 if walk.stance else 1]
    gap = along(front.place - rear.place, front.axis) - build.foot_length
    return walk.goals._support[walk.stance] == "heel" and abs(gap) < _LEAST_GAP * build.leg


def _swing(walk: Walk) -> None:
    """Aim at the foothold, along an arch whose pace follows the time that balance leaves."""
    plan, goals, build = walk._plan, walk.goals, walk._build
    goals.foothold = (plan.foothold.real, plan.foothold.imag, plan.foothold_z)
    if walk.progress >= 1:
        goals._lift_rate = -_SEARCH_SPEED * build.com_height / build.time_scale
        goals._lift_acceleration = 0.0
        goals.lift += goals._lift_rate * walk.elapsed
        return
    pace = (1 - walk.progress) / max(plan.time_left, walk.elapsed, 1e-9)
    walk.progress = min(walk.progress + pace * walk.elapsed, 1.0)
    # A hurried step has no time to lift the foot high.
    room = 0.12 * build.swing_acceleration / max(pace, 1e-9) ** 2
    height = min(walk._steering.foot_lift, room)
    height += plan.clearance
    sine, cosine = math.sin(math.pi * walk.progress), math.cos(math.pi * walk.progress)
    goals.lift = height * sine * (_STEEPNESS + (1 - _STEEPNESS) * sine)
    goals._lift_rate = height * math.pi * pace * cosine * (_STEEPNESS + 2 * (1 - _STEEPNESS) * sine)
    bend = 2 * (1 - _STEEPNESS) * (cosine * cosine - sine * sine) - _STEEPNESS * sine
    goals._lift_acceleration = height * (math.pi * pace) ** 2 * bend

"""Standing on planted feet. Points on the ground are complex."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import clip, euler_quaternion, polygons, smoothstep
from surefoot._native import core
from surefoot.balance._settings import BalanceSettings
from surefoot.balance._situation import Situation
from surefoot.balance._stand.admittance import Admittance
from surefoot.balance._stand.choreography import Choreography
from surefoot.balance._stand.pushes import PushObserver, ground_wrench
from surefoot.balance._stand.table import sole_outlines
from surefoot.balance.stabilisers import Cmp
from surefoot.balance.stabilisers._cmp_law import CmpLaw
from surefoot.body import (
    Anatomy,
    Biped,
    Numbers,
    RankTable,
    Senses,
    Skill,
    Support,
    Targets,
    stride_drop,
)
from surefoot.control import Contact, expected_lift
from surefoot.errors import InputError
from surefoot.mechanics.rigid_body import rotation_error
from surefoot.mechanics.zmp import zmp_from_wrench

_UNLOADED: float = 0.05  # share of the weight below which a foot is free, and a ZMP means nothing
_RETURN_RATE: float = 15.0  # 1/s, of a free foot to where it last bore weight
_MOST_LIFT: float = 0.5  # share of gravity by which the CoM may be accelerated up or down
_LOWEST: float = 0.1  # share of its standing height: the shortest that the pendulum is taken to be
_HOLD: float = 1.0  # in 1/w: for so long the robot stays soft after a push has ended
_POSED: float = 0.05  # of `Senses.posed`: from here on a posture sets the height
_STILL: Numbers = (0.0,) * 6


class StandSkill(Skill):
    """Holds the CoM over the feet by a stabiliser's pivot. `use` must give it one first.

    Attributes:
        methods: What completes the targets, for the stabiliser and distributor in use.
        capture: ξ = c + ċ/w, as the published stabilisers define it.
        pivot: The desired CMP.
        firmness: The share of the gains in use: below 1 during an impact.
        leaning: A hand bears some of the weight, or is about to, so the feet must stay.
    """

    anatomy: Anatomy
    settings: BalanceSettings
    support: Support
    choreography: Choreography
    stabiliser: Any
    methods: list[Any]
    capture: complex
    pivot: complex
    firmness: float
    leaning: bool
    _others: Sequence[Contact]
    _detecting: bool
    _observer: PushObserver
    _law: CmpLaw | None  # while the stabiliser is the default one, which needs no arrays
    _fresh: bool  # the stabiliser has yet to be reset
    _height: Admittance
    _tallest: float
    _standing_pelvis: float
    _soft_for: float
    _anchors: dict[int, Array]
    _stance: Array
    _upright: Numbers
    _heading: float  # for which `_upright` is

    def __init__(
        self,
        anatomy: Anatomy,
        settings: BalanceSettings,
        others: Sequence[Contact],
        detecting: bool,
    ) -> None:
        """`others` are the contacts that are not feet. With `detecting` it goes soft at a blow."""
        self.anatomy, self.settings, self._others, self._detecting = (
            anatomy,
            settings,
            others,
            detecting,
        )
        self.fall_height, self.fall_tilt = settings.fallen_height, math.pi
        self.support = Support(sole_outlines(anatomy.robot, settings.sole_share))
        self.choreography = Choreography(anatomy, self.support, settings)
        self._stance = np.outer((1.0, 0.0, 0.0), anatomy.posture)

    def use(self, stabiliser: Any, methods: list[Any], table: RankTable) -> None:
        self.stabiliser, self.methods, self.table, self._fresh = stabiliser, methods, table, True

    def reset(self) -> None:
        self.choreography.reset()
        self._soft_for, self.leaning = 0.0, False

    def expect_impact(self, seconds: float) -> None:
        self._soft_for = seconds + _HOLD * self.anatomy.time_scale

    def enter(self, senses: Senses, targets: Targets) -> None:
        self.support.reset()
        self.support.update(senses, targets)
        self.choreography.begin(senses, targets)
        self._observer = PushObserver(self.anatomy, self._others)
        self._height, self._tallest = (
            Admittance(senses.com_z - self.support.z),
            self.anatomy.com_height,
        )
        if isinstance(self.anatomy, Biped):
            self._tallest -= stride_drop(self.anatomy, senses) + self.support.z - senses.ground
            self._standing_pelvis = self.anatomy.hip_height
        self.firmness, self._fresh, self._anchors, self._heading = 1.0, True, {}, math.nan

    def update(self, senses: Senses, targets: Targets, leaving: bool) -> None:
        anatomy, support = self.anatomy, self.support
        support.update(senses, targets)
        self._keep_feet_in_place(senses, targets)
        height = max(senses.com_z - support.z, _LOWEST * anatomy.com_height)
        frequency = math.sqrt(anatomy.gravity / height)
        self.capture = senses.com + senses.com_velocity / frequency
        self._feel_impacts(senses)
        targets.firmness = self.firmness

        self._sink_to_the_hands(targets, senses.elapsed)
        moved = self._hold_posture(senses, targets, leaving)
        place, velocity = support.centre + complex(moved[0], moved[1]), complex(moved[3], moved[4])
        z: float = support.z + self._height.amount + moved[2]
        climb: float = self._height.rate + moved[5]
        if senses.posed:  # the pelvis's height is then what counts
            share = smoothstep(senses.posed / _POSED)
            drop = max(senses.crouch, anatomy.com_height - self._tallest)
            gap = support.z + self._standing_pelvis - drop - senses.pelvis_z
            z += share * (senses.com_z + gap - z)
            climb += share * (senses.com_climb - senses.crouch_rate - senses.pelvis_climb - climb)
        self._choose_pivot(senses, targets, height, place, velocity)

        rate: float = self.settings.height_rate * anatomy.frequency
        lift = rate**2 * (z - senses.com_z) + 2 * rate * (climb - senses.com_climb)
        lift = clip(lift, -_MOST_LIFT * anatomy.gravity, _MOST_LIFT * anatomy.gravity)
        push = (senses.com - self.pivot) * ((anatomy.gravity + lift) / height)
        targets.com = (
            place.real,
            place.imag,
            z,
            velocity.real,
            velocity.imag,
            climb,
            push.real,
            push.imag,
            lift,
        )
        targets.wrenches = targets.torques = None
        if math.isfinite(abs(push)):  # the solver reports a pivot that is not
            for method in self.methods:
                method.complete(senses, targets, self.capture, self.pivot)

    def may_leave(self) -> bool:
        return self.choreography.at_rest() and not self.leaning

    def crouched_speed(self) -> float:
        return math.inf if self.choreography.side or self.choreography.lifted is not None else 0.0

    def heeds_loads(self) -> bool:
        return not (self.methods or self.choreography.yielding)

    def phase(self) -> str:
        if self.support.margin(self.pivot) < 1e-9:
            return "recovering"
        if self.firmness < 1:
            return "yielding"
        if self.choreography.lifted is not None:
            return "one-leg"
        return "shifting" if self.choreography.side else "standing"

    def _keep_feet_in_place(self, senses: Senses, targets: Targets) -> None:
        """Steer each unloaded foot back to where it last bore weight: no friction holds it."""
        last: Any = senses.last
        for index in range(0 if last is None else len(senses.feet)):
            foot = targets.foot(index)
            lift: float = expected_lift(last, index)
            if lift > _UNLOADED * self.anatomy.weight or foot.bearing == "air":
                if foot.slip:
                    foot.slip = ()
                    self._anchors.pop(index, None)
                continue
            here = np.array(senses.sole_pose(index))
            anchor = self._anchors.setdefault(index, here)
            turn = rotation_error(anchor[3:].reshape(3, 3), here[3:].reshape(3, 3))
            foot.slip = tuple(_RETURN_RATE * np.concatenate([anchor[:3] - here[:3], turn]))

    def _feel_impacts(self, senses: Senses) -> None:
        """Drop the gains at once for an impact, and restore them gradually."""
        anatomy, settings = self.anatomy, self.settings
        if self._detecting or self.choreography.yielding:
            self._observer.update(senses)
        if self._detecting:
            felt = math.hypot(self._observer.push[0], self._observer.push[1])
            if felt > settings.impact_threshold * anatomy.weight:
                self._soft_for = max(self._soft_for, _HOLD * anatomy.time_scale)
        if self._soft_for > 0:
            self._soft_for -= senses.elapsed
            self.firmness = settings.impact_softness
        elif self.firmness < 1:
            recovery: float = settings.impact_recovery * anatomy.time_scale
            self.firmness = min(1.0, self.firmness + senses.elapsed / recovery)

    def _sink_to_the_hands(self, targets: Targets, elapsed: float) -> None:
        anatomy, below = self.anatomy, 0.0
        for index in range(len(targets.hands)):
            goal = targets.hand(index).goal
            if goal:
                below = max(below, anatomy.arms[index].hand_height + self.support.z - goal[2])
        most: float = self.settings.squat * anatomy.com_height
        wanted = min(anatomy.com_height - min(below, most), self._tallest)
        self._height.advance(wanted, self.settings.synergy_rate * anatomy.frequency, elapsed)

    def _hold_posture(self, senses: Senses, targets: Targets, leaving: bool) -> Numbers:
        """Returns the CoM's offset from its place (3), and the rate of that (3)."""
        if self.choreography.synergies:
            return self.choreography.advance(
                senses, targets, self.capture, self._observer.push, leaving
            )
        if self.support.heading != self._heading:
            self._heading = self.support.heading
            self._upright = euler_quaternion(0.0, 0.0, self._heading) + _STILL
        targets.pelvis = targets.trunk = self._upright
        core.put_row(targets.posture, 0, 1.0, self._stance)
        return _STILL

    def _choose_pivot(
        self, senses: Senses, targets: Targets, height: float, place: complex, velocity: complex
    ) -> None:
        """Ask the stabiliser, for a CoM that should be at `place` with this `velocity`."""
        support, frequency = self.support, math.sqrt(self.anatomy.gravity / height)
        if self._fresh:
            self._law = CmpLaw() if type(self.stabiliser) is Cmp else None
        law = self._law
        if law is None:
            pivot = self._ask(self._situation(senses, height, place, velocity), targets)
        else:
            borrowed = -1j * senses.roll_momentum / (self.anatomy.mass * height * frequency)
            lead = velocity / frequency
            pivot = law.pivot(
                self.stabiliser, support.corners, height, self.capture, borrowed, place, lead
            )
            targets.pressure = (law.zmp.real, law.zmp.imag, support.z) if law.swinging else ()
        self.pivot, self._fresh = pivot, False
        if self.firmness < 1 and support.margin(self.capture) >= 0:
            # A pivot at the capture point brings the CoM to rest; only the return is softened.
            self.pivot = self.capture + self.firmness * (pivot - self.capture)

    def _ask(self, situation: Situation, targets: Targets) -> complex:
        if self._fresh:
            self.stabiliser.reset(situation)
        pivot = np.asarray(self.stabiliser.pivot(situation))
        if pivot.shape != (2,):
            raise InputError(f"a stabiliser's pivot must have shape (2,), not {pivot.shape}")
        zmp = self.stabiliser.zmp()
        targets.pressure = () if zmp is None else (*zmp, self.support.z)
        return complex(pivot[0], pivot[1])

    def _situation(
        self, senses: Senses, height: float, place: complex, velocity: complex
    ) -> Situation:
        anatomy, com = self.anatomy, _pair(senses.com)
        least = _UNLOADED * anatomy.weight
        zmp = zmp_from_wrench(ground_wrench(senses), height=-height, min_force=least)
        return Situation(
            elapsed=senses.elapsed,
            frequency=math.sqrt(anatomy.gravity / height),
            mass=anatomy.mass,
            height=height,
            angular_momentum=senses.kinematics.angular_momentum,
            position=com,
            velocity=_pair(senses.com_velocity),
            reference=_pair(place),
            reference_velocity=_pair(velocity),
            zmp=com if math.isnan(zmp[0]) else com + zmp,
            support=polygons.as_array(self.support.corners),
        )


def _pair(point: complex) -> Array:
    return np.array([point.real, point.imag])

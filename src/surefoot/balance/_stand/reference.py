"""The posture that a balancer holds: the stance, plus its synergies, each on an admittance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array, unknown_name
from surefoot._geometry import matrix_of_turn
from surefoot.balance._settings import BalanceSettings
from surefoot.balance._stand import synergy_paths
from surefoot.balance._stand.goal import Reference, Swing
from surefoot.balance._stand.stance import Stance, Support
from surefoot.balance.synergies import SYNERGIES
from surefoot.mechanics.cones import support_margin

# The push that moves each synergy to the end of its range, as the entry of the push's wrench in
# the feet's axes and its size over the weight (times the CoM's height, for a moment).
_FULL_PUSH = {
    "ankle": (0, 0.15),
    "lateral-ankle": (1, 0.2),
    "hip": (0, 0.08),
    "load": (1, 0.4),
    "lift-leg": (1, 0.2),
    "twist": (5, 0.02),
}
_LOADED = 0.97  # of the load synergy: the other foot may lift
_UNLOADING = 2.0  # the most weight left on the other foot, for each unit of load still to come
_RAISED = 0.02  # share of the CoM's height: a foot that starts this far above the other is up
_LANDED = 0.02  # of the lift synergy: the foot is down
_CENTRED = 0.4  # share of the way across the stance sole that the capture point may be at lift-off


@dataclass(slots=True)
class _Admittance:
    """ü + 2 ω u̇ + ω² u = ω² (rest + push), with u from −1 to 1."""

    rest: float = 0.0
    amount: float = 0.0
    rate: float = 0.0

    def advance(self, goal: float, frequency: float, elapsed: float) -> None:
        # The exact step of a critically damped spring, so that no tick is too long.
        gap, decay = self.amount - goal, math.exp(-frequency * elapsed)
        growth = (self.rate + frequency * gap) * elapsed
        self.amount = goal + (gap + growth) * decay
        self.rate = (self.rate - frequency * growth) * decay


class Choreography:
    """Builds each tick's `Reference`, and lifts and plants a foot when the load allows.

    Attributes:
        side: +1 to stand on the left foot, −1 on the right, 0 on both.
        lift: How high the free foot should be, as a share of its range.
        lifted: The index of the foot that is off the ground, if any.
    """

    def __init__(
        self, stance: Stance, support: Support, settings: BalanceSettings, yielding: Sequence[str]
    ) -> None:
        self._stance, self._support = stance, support
        self._frequency = settings.synergy_rate * stance.frequency
        self._squat = settings.squat * stance.height
        self.yielding = (yielding,) if isinstance(yielding, str) else tuple(yielding)
        for name in self.yielding:
            if name not in SYNERGIES:
                raise unknown_name("synergy", name, SYNERGIES)
            synergy_paths.path(stance.robot, name)
        self.reset()

    def reset(self) -> None:
        self.side, self.lift = 0, 1.0
        self.lifted: int | None = None
        self._synergies = {name: _Admittance() for name in self.yielding}
        self._height = _Admittance()
        self._at_rest: tuple[Array, Reference] | None = None

    def begin(self, com: Array) -> None:
        """Take up from the first state: at its height, and on one leg if that is how it stands."""
        support, feet = self._support, self._stance.robot.feet
        low, high = np.argsort(support.soles[:, 2])[[0, -1]]
        rise = support.soles[high, 2] - support.soles[low, 2]
        over = (com[:2] - support.soles[low, :2]) @ support.axes[low, :2, :2]
        raised = (
            len(feet) == 2 and len(feet[0].joints) >= 6 and rise > _RAISED * self._stance.height
        )
        if raised and support_margin(feet[low].polygon, over) > 0:
            side, path = 2 * int(high) - 1, synergy_paths.path(self._stance.robot, "lift-leg")
            self.stand_on(side, min(rise / path.at(side, 0.0)[0][synergy_paths.FOOT][2], 1.0))
            self._synergies["load"].amount = side
            self._synergies["lift-leg"].amount = side * self.lift
            below = support.soles[high] - (0.0, 0.0, rise)
            self._lift(int(high), below)
            support.centre = (below + support.soles[low]) / 2
        self._height.amount = float(com[2] - support.centre[2])

    def _lift(self, foot: int, footprint: Array) -> None:
        self.lifted, self._footprint = foot, (footprint, self._support.axes[foot].copy())
        self._support.plant(foot, False)

    def set(self, name: str, amount: float) -> None:
        synergy_paths.path(self._stance.robot, name)
        self._synergies.setdefault(name, _Admittance()).rest = amount

    def stand_on(self, side: int, lift: float) -> None:
        self.set("load", 0.0)
        self.set("lift-leg", 0.0)
        self.side, self.lift = side, lift

    @property
    def amounts(self) -> dict[str, float]:
        return {name: synergy.amount for name, synergy in self._synergies.items()}

    def advance(
        self, elapsed: float, com: Array, capture_point: Array, push: Array, hands: dict[int, Array]
    ) -> Reference:
        """The reference now. `push` is the estimated wrench about the CoM, in world axes."""
        stance, support = self._stance, self._support
        ground = support.centre[2]
        below = [stance.hand_heights[index] + ground - target[2] for index, target in hands.items()]
        wanted = stance.height - min(max([0.0, *below]), self._squat)
        self._height.advance(wanted, self._frequency, elapsed)
        reference = self._moved(elapsed, capture_point, push) if self._synergies else self._plain()
        reference.com = reference.com + support.centre
        reference.com[2] += self._height.amount
        reference.com_velocity = reference.com_velocity.copy()
        reference.com_velocity[2] += self._height.rate
        return reference

    def _plain(self) -> Reference:
        stance, facing, rest = self._stance, self._support.facing, np.zeros(3)
        if self._at_rest is not None and self._at_rest[0] is facing:
            reference = self._at_rest[1]
            reference.com = reference.com_velocity = rest
            return reference
        reference = Reference(
            com=rest,
            com_velocity=rest,
            base=facing @ stance.base,
            base_spin=rest,
            torso=facing @ stance.torso,
            torso_spin=rest,
            posture=stance.posture,
            posture_velocity=np.zeros(len(stance.posture)),
        )
        self._at_rest = facing, reference
        return reference

    def _moved(self, elapsed: float, capture_point: Array, push: Array) -> Reference:
        stance, facing = self._stance, self._support.facing
        local = (push.reshape(2, 3) @ facing).ravel() / stance.weight
        local[3:] /= stance.height
        goals = {name: synergy.rest for name, synergy in self._synergies.items()}
        for name in self.yielding:
            entry, full = _FULL_PUSH[name]
            goals[name] += local[entry] / full
        self._shift_feet(goals, capture_point)
        offset, rate = np.zeros((2, 12 + len(stance.posture)))
        for name, synergy in self._synergies.items():
            path = synergy_paths.path(stance.robot, name)
            synergy.advance(min(max(goals[name], path.least), path.most), self._frequency, elapsed)
            moved, moving = path.at(min(max(synergy.amount, -1.0), 1.0), synergy.rate)
            offset, rate = offset + moved, rate + moving
        swing = None
        if self.lifted is not None:
            position = self._footprint[0] + facing @ offset[synergy_paths.FOOT]
            swing = Swing(
                self.lifted, position, facing @ rate[synergy_paths.FOOT], self._footprint[1]
            )
        return Reference(
            com=facing @ offset[synergy_paths.COM] + self._stagger(),
            com_velocity=facing @ rate[synergy_paths.COM],
            base=facing @ matrix_of_turn(offset[synergy_paths.BASE]) @ stance.base,
            base_spin=facing @ rate[synergy_paths.BASE],
            torso=facing @ matrix_of_turn(offset[synergy_paths.TORSO]) @ stance.torso,
            torso_spin=facing @ rate[synergy_paths.TORSO],
            posture=stance.posture + offset[synergy_paths.JOINTS],
            posture_velocity=rate[synergy_paths.JOINTS],
            swing=swing,
        )

    def _stagger(self) -> Array:
        """What the load synergy must add to end over a foot that is not where the stance has it."""
        if "load" not in self._synergies:
            return np.zeros(3)
        load, support = self._synergies["load"].amount, self._support
        end = synergy_paths.path(self._stance.robot, "load").offsets[
            -1 if load > 0 else 0, synergy_paths.COM
        ]
        missing = support.soles[int(load < 0)] - support.centre - support.facing @ end
        return abs(load) * missing * (1.0, 1.0, 0.0)

    def _shift_feet(self, goals: dict[str, float], capture_point: Array) -> None:
        """Load one foot before the other lifts, and plant that again before the load comes back."""
        support = self._support
        if self.lifted is None:
            if "lift-leg" in goals:
                goals["lift-leg"] = 0.0
            for foot in support.feet:
                foot.max_force = math.inf
            if not self.side:
                return
            goals["load"], standing = self.side, int(self.side < 0)
            remaining = max(_LOADED - self.side * self._synergies["load"].amount, 0.0)
            support.feet[1 - standing].max_force = _UNLOADING * remaining * self._stance.weight
            stray = (capture_point - support.soles[standing, :2]) @ support.axes[standing, :2, :2]
            room = (
                _CENTRED * np.ptp(np.asarray(self._stance.robot.feet[standing].polygon), axis=0) / 2
            )
            if (
                self.side * self._synergies["load"].amount > _LOADED
                and (np.abs(stray) < room).all()
            ):
                self._lift(1 - standing, support.soles[1 - standing].copy())
            return
        side = 2 * self.lifted - 1
        goals["load"] = side
        if side == self.side:
            goals["lift-leg"] = side * max(self.lift + side * goals["lift-leg"], 0.0)
            return
        goals["lift-leg"] = 0.0
        if abs(self._synergies["lift-leg"].amount) < _LANDED:
            support.plant(self.lifted, True)
            self.lifted = None

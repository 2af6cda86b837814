"""A standing robot's posture: the stance, plus its synergies, each on an admittance."""

import math
from collections.abc import Sequence

import numpy as np

from surefoot._arguments import Array, unknown_name
from surefoot._geometry import matrix_of_turn, quaternion_of
from surefoot.balance._settings import BalanceSettings
from surefoot.balance._stand.admittance import Admittance
from surefoot.balance._stand.synergy_paths import BASE, COM, FOOT, JOINTS, TORSO, path
from surefoot.balance.synergies import SYNERGIES
from surefoot.body import Anatomy, Numbers, Senses, Support, Targets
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
_AT_REST = 0.05  # of any synergy: near enough to the stance for another skill to take over


class Choreography:
    """Moves the targets along the synergies, and lifts and plants a foot when the load allows.

    Attributes:
        yielding: The synergies along which it gives way to a push.
        synergies: Those in use. While there are none, it need not be asked.
        side: +1 to stand on the left foot, −1 on the right, 0 on both.
        lifted: The index of the foot that is off the ground, if any.
    """

    def __init__(self, anatomy: Anatomy, support: Support, settings: BalanceSettings) -> None:
        self._anatomy, self._support, self._robot = anatomy, support, anatomy.robot
        self._frequency = settings.synergy_rate * anatomy.frequency
        self.yielding: tuple[str, ...] = ()
        self.reset()

    def reset(self) -> None:
        self.forget_orders()
        self.lifted: int | None = None
        self.synergies = {name: Admittance(0.0) for name in self.yielding}

    def forget_orders(self) -> None:
        self.side, self._lift = 0, 1.0
        self._rest: dict[str, float] = {}

    def checked(self, names: Sequence[str]) -> tuple[str, ...]:
        """The names, if the robot has these synergies."""
        chosen = (names,) if isinstance(names, str) else tuple(names)
        for name in chosen:
            if name not in SYNERGIES:
                raise unknown_name("synergy", name, SYNERGIES)
            path(self._robot, name)
        return chosen

    def yield_along(self, names: tuple[str, ...]) -> None:
        self.yielding = names
        self.synergies = {name: Admittance(0.0) for name in names} | self.synergies

    def set(self, amounts: dict[str, float]) -> None:
        for name in self.checked(list(amounts)):
            self.synergies.setdefault(name, Admittance(0.0))
        self._rest |= amounts

    def stand_on(self, side: int, lift: float) -> None:
        self.set({"load": 0.0, "lift-leg": 0.0})
        self.side, self._lift = side, lift

    def amounts(self) -> dict[str, float]:
        return {name: synergy.amount for name, synergy in self.synergies.items()}

    def at_rest(self) -> bool:
        return self.lifted is None and all(abs(each) < _AT_REST for each in self.amounts().values())

    def begin(self, senses: Senses, targets: Targets) -> None:
        """Take up from the first state, on one leg if that is how it stands."""
        feet, (soles, axes) = self._robot.feet, _soles(senses)
        self.synergies = {name: Admittance(0.0) for name in self.synergies}
        low, high = np.argsort(soles[:, 2])[[0, -1]].tolist()
        rise = soles[high, 2] - soles[low, 2]
        over = (senses.kinematics.com[:2] - soles[low, :2]) @ axes[low, :2, :2]
        able = len(feet) == 2 and len(feet[0].joints) >= 6
        raised = able and rise > _RAISED * self._anatomy.com_height
        if raised and support_margin(feet[low].polygon, over) > 0:
            side = 2 * high - 1
            self.stand_on(
                side, min(rise / path(self._robot, "lift-leg").at(side, 0.0)[0][FOOT][2], 1.0)
            )
            self.synergies["load"].amount = side
            self.synergies["lift-leg"].amount = side * self._lift
            below = soles[high] - (0.0, 0.0, rise)
            self._raise(targets, high, below, axes[high])
            x, y, z = ((below + soles[low]) / 2).tolist()
            self._support.place_centre(complex(x, y), z)

    def advance(
        self, senses: Senses, targets: Targets, capture: complex, push: Array, leaving: bool
    ) -> Numbers:
        """Write the posture, the attitudes and the feet. `push` is the wrench about the CoM.

        Returns the CoM's offset from its place (3), and the rate of that (3).
        """
        anatomy, facing = self._anatomy, self._support.facing
        local = (push.reshape(2, 3) @ facing).ravel() / anatomy.weight
        local[3:] /= anatomy.com_height
        goals = dict.fromkeys(self.synergies, 0.0)
        if not leaving:
            goals |= self._rest
            for name in self.yielding:
                entry, full = _FULL_PUSH[name]
                goals[name] += local[entry] / full
        self._shift_feet(senses, targets, goals, capture, 0 if leaving else self.side)

        offset, rate = np.zeros((2, JOINTS.start + len(anatomy.posture)))
        for name, synergy in self.synergies.items():
            way = path(self._robot, name)
            synergy.advance(
                min(max(goals[name], way.least), way.most), self._frequency, senses.elapsed
            )
            moved, moving = way.at(min(max(synergy.amount, -1.0), 1.0), synergy.rate)
            offset, rate = offset + moved, rate + moving

        def attitude(part: slice) -> Numbers:
            turned = quaternion_of(facing @ matrix_of_turn(offset[part]))
            return (*turned, *facing @ rate[part], 0.0, 0.0, 0.0)

        targets.pelvis, targets.trunk = attitude(BASE), attitude(TORSO)
        targets.posture[0], targets.posture[1] = anatomy.posture + offset[JOINTS], rate[JOINTS]
        if self.lifted is not None:
            place = self._footprint + facing @ offset[FOOT]
            targets.feet[self.lifted].position = (*place, *facing @ rate[FOOT], 0.0, 0.0, 0.0)
        return (*facing @ offset[COM] + self._stagger(senses), *facing @ rate[COM])

    def _raise(self, targets: Targets, foot: int, footprint: Array, axes: Array) -> None:
        self.lifted, self._footprint, target = foot, footprint, targets.feet[foot]
        target.bearing, target.orientation = "air", (*quaternion_of(axes), *np.zeros(6))

    def _stagger(self, senses: Senses) -> Array:
        """What the load synergy must add to end over a foot that is not where the stance has it."""
        if "load" not in self.synergies:
            return np.zeros(3)
        load, support = self.synergies["load"].amount, self._support
        x, y, _ = support.facing @ path(self._robot, "load").offsets[-1 if load > 0 else 0, COM]
        missing = abs(load) * (senses.feet[int(load < 0)].place - support.centre - complex(x, y))
        return np.array([missing.real, missing.imag, 0.0])

    def _shift_feet(
        self, senses: Senses, targets: Targets, goals: dict[str, float], capture: complex, side: int
    ) -> None:
        """Load one foot before the other lifts, and plant that again before the load comes back."""
        if self.lifted is None:
            if "lift-leg" in goals:
                goals["lift-leg"] = 0.0
            for foot in targets.feet:
                foot.most_force = math.inf
            if side:
                goals["load"] = side
                self._unload(senses, targets, capture, side)
            return
        goals["load"] = raised = 2 * self.lifted - 1
        if raised == side:
            goals["lift-leg"] = side * max(self._lift + side * goals["lift-leg"], 0.0)
            return
        goals["lift-leg"] = 0.0
        if abs(self.synergies["lift-leg"].amount) < _LANDED:
            targets.feet[self.lifted].bearing, self.lifted = "sole", None

    def _unload(self, senses: Senses, targets: Targets, capture: complex, side: int) -> None:
        (soles, axes), standing = _soles(senses), int(side < 0)
        remaining = _LOADED - side * self.synergies["load"].amount
        targets.feet[1 - standing].most_force = (
            _UNLOADING * max(remaining, 0.0) * self._anatomy.weight
        )
        stray = ((capture.real, capture.imag) - soles[standing, :2]) @ axes[standing, :2, :2]
        room = _CENTRED * np.ptp(self._robot.feet[standing].polygon, axis=0) / 2
        if remaining < 0 and (np.abs(stray) < room).all():
            self._raise(targets, 1 - standing, soles[1 - standing], axes[1 - standing])


def _soles(senses: Senses) -> tuple[Array, Array]:
    """(feet, 3) their centres, and (feet, 3, 3) their axes."""
    poses = np.array([senses.sole_pose(index) for index in range(len(senses.feet))])
    return poses[:, :3], poses[:, 3:].reshape(-1, 3, 3)

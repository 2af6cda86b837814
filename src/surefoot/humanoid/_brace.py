"""A hand that feels its way down onto a surface, and takes some of the robot's weight there."""

from dataclasses import dataclass

import numpy as np

from surefoot._geometry import Turn, Vec, euler_turn, smoothstep
from surefoot.body import SIDES, Body, Shortfall


@dataclass(frozen=True)
class BraceSettings:
    """Lengths are in arms, times in sqrt(z/g), and forces in weights."""

    lying: float = -1.4  # rad: the pitch from hanging of a hand that is given no orientation
    arrived: float = 0.03
    settling: float = 1.5  # for which it stays there, before it goes down
    speed: float = 0.06
    furthest: float = 0.6  # that it goes down
    touch: float = 0.015
    weight: float = 0.18  # that it takes
    torque_used: float = 0.6  # share of the arm's limits
    loading: float = 5.0
    recovering: float = 2.5  # in which the body comes back over its feet, before the hand leaves
    easing: float = 1.5  # its target's speed for each unit of level force, which it so sheds
    lost: float = 0.2  # a hand that has moved this far from its touch has lost its hold


_SETTINGS = BraceSettings()


class Brace:
    """The body leans on the hand as on any load that it knows of.

    Attributes:
        stage: "reaching", "seeking", "braced", "leaving" or "missed".
    """

    def __init__(self, body: Body, index: int, point: Vec, turn: Turn | None) -> None:
        self._body, self._index, self._point, self._turn = body, index, point, turn
        self.stage, self._age, self._lowered, self._loaded = "reaching", 0.0, 0.0, 0.0
        self._force, self._idle, self._touch = 0.0, 0.0, point
        self._length = body.anatomy.arms[index].length

    def leave(self) -> None:
        self.stage, self._age = "leaving", 0.0 if self._loaded else np.inf

    def advance(self, planted: bool) -> bool:
        """One tick. Returns whether it still needs the hand."""
        body, index = self._body, self._index
        step = body.senses.elapsed * body.anatomy.frequency
        place, felt = body.hands.hand(index).place(), body.felt.hand_force(index)[2]
        astray = place.distance(self._touch if self._force else self._point) / self._length
        if self._turn is None:  # a hand that stood on its tip would roll over
            self._turn = euler_turn(0.0, _SETTINGS.lying, body.senses.heading)
        if self.stage == "reaching":
            self._age = self._age + step if planted and astray < _SETTINGS.arrived else 0.0
            if self._age > _SETTINGS.settling:
                self.stage, self._idle = "seeking", felt
        elif self.stage == "seeking":
            self._seek(place, felt, _SETTINGS.speed * step * self._length)
        elif self.stage == "braced" and astray > _SETTINGS.lost:
            self.stage, self._loaded = "missed", 0.0
        elif self.stage == "braced":
            self._loaded = min(self._loaded + step / _SETTINGS.loading, 1.0)
        elif self.stage == "leaving":
            self._loaded = max(self._loaded - step / _SETTINGS.loading, 0.0)
            self._age += 0.0 if self._loaded else step
        if self._loaded:  # friction holds the hand, and an arm that fought it would undo the lean
            way = body.felt.level_force(index) / body.anatomy.weight
            self._point = self._point.plus(
                Vec(way.real, way.imag, 0.0), _SETTINGS.easing * step * self._length
            )
        body.hands.set_goal(index, "world", self._point, self._turn)
        body.hands.press(index, Vec(0.0, 0.0, -self._force * smoothstep(self._loaded)))
        return not (self.stage == "leaving" and self._age > _SETTINGS.recovering)

    def shortfalls(self) -> list[Shortfall]:
        reason = f"the {SIDES[self._index]} hand found nothing that bears it"
        weight = _SETTINGS.weight * self._body.anatomy.weight
        return [Shortfall("brace", weight, "N", reason)] if self.stage == "missed" else []

    def _seek(self, place: Vec, felt: float, down: float) -> None:
        anatomy = self._body.anatomy
        if felt - self._idle > _SETTINGS.touch * anatomy.weight:
            robot, joints = anatomy.robot, anatomy.arms[self._index].joints
            levers = self._body.senses.kinematics.jacobian(robot.hands[self._index])[2]
            strain = np.abs(levers[anatomy.dofs[joints]] / robot.torque_limits[joints]).max()
            self._force = min(_SETTINGS.weight * anatomy.weight, _SETTINGS.torque_used / strain)
            self.stage, self._point, self._touch = "braced", place, place
            self._body.felt.rest_hand(self._index)
        elif self._lowered > _SETTINGS.furthest * self._length:
            self.stage = "missed"
        else:
            self._lowered += down
            self._point = self._point.plus(Vec(0.0, 0.0, down), -1.0)

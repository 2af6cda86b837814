"""Where the hands are told to go, and the motions that take them there."""

import math
from typing import Any

from numpy.typing import ArrayLike

from surefoot._arguments import finite_array, unknown_name
from surefoot._geometry import clip
from surefoot.body._anatomy import Anatomy, ArmReach
from surefoot.body._roles import SIDES
from surefoot.body._shortfall import Shortfall
from surefoot.body._targets import HandTarget, Numbers, Targets
from surefoot.control import FrameReader, Kinematics
from surefoot.errors import InputError

_STRETCH: float = 0.95  # share of the arm's length beyond which a target would pull the trunk over
_CARRIED: float = 0.1  # share of that length beyond it, by which a hand moves with its shoulder
_NEAR: float = 0.05  # in legs: the error at which a hand has lost half of its weight
_LEAST_EFFORT: float = 0.05
_SLACK: float = 0.25  # share of the posture's frequency that is left to a busy arm
_REACHED: float = 0.02  # share of the CoM's height within which a hand is at its goal
_STALLED: float = 0.02  # in sqrt(g z): a hand that closes on its goal more slowly has stopped
# In what the reader gives: where the shoulder's numbers start, and the hand's.
_SHOULDER: int = 9
_HAND: int = 27


class Hands:
    """Keeps the hands' goals, and writes their targets.

    Attributes:
        busy: Whether any hand has a goal.
        jump: The furthest that the last call moved a goal, in m; infinite for one new or let go.
    """

    busy: bool
    jump: float
    _anatomy: Anatomy
    _kinematics: Kinematics
    _targets: Targets
    _readers: list[FrameReader]
    _leg: float
    _beyond: list[float]  # m by which each goal is out of its arm's reach

    def __init__(self, anatomy: Anatomy, kinematics: Kinematics, targets: Targets) -> None:
        self._anatomy, self._kinematics, self._targets = anatomy, kinematics, targets
        self._leg = anatomy.limbs.leg_length
        self._readers = [
            FrameReader(kinematics, [arm.shoulder, hand])
            for arm, hand in zip(anatomy.arms, anatomy.robot.hands, strict=True)
        ]
        self._beyond = [0.0] * len(anatomy.arms)
        self.release(())

    def reach(self, left: ArrayLike | None, right: ArrayLike | None) -> None:
        """Give goals to the hands that are not `None`. If one is refused, nothing changes."""
        first = () if left is None else self._point("left", left)
        second = () if right is None else self._point("right", right)
        self.jump = 0.0
        if first:
            self._set_goal(0, first)
        if second:
            self._set_goal(1, second)

    def release(self, sides: tuple[str, ...]) -> None:
        """Free the hands that are named, or all."""
        self.jump = 0.0
        for index in [self._index(side) for side in sides] or range(len(self._readers)):
            self._set_goal(index, ())
        self.busy = bool([hand for hand in self._targets.hands if hand.goal])

    def aim(self, arms_alone: bool) -> None:
        """Write each busy hand's target: its goal or, with `arms_alone`, the nearest in reach."""
        for index in range(len(self._readers)):
            hand = self._targets.hand(index)
            if not hand.goal:
                continue
            if arms_alone:
                self._aim_within_reach(index, hand)
                self._slacken(self._anatomy.arms[index])
            else:
                hand.position, hand.effort = (*hand.goal, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0), 1.0
                self._beyond[index] = 0.0

    def shortfalls(self) -> list[Shortfall]:
        """Of the hands whose goals are out of reach, or that are short and come no nearer."""
        anatomy, found = self._anatomy, []
        for index, hand in enumerate(self._targets.hands):
            if not hand.position:
                continue
            values = self._readers[index].read()[_HAND : _HAND + 6]
            gap = [goal - at for goal, at in zip(hand.goal, values, strict=False)]
            distance = math.hypot(math.hypot(gap[0], gap[1]), gap[2])
            closing = gap[0] * values[3] + gap[1] * values[4] + gap[2] * values[5]
            stalled = closing < _STALLED * anatomy.com_height * anatomy.frequency * distance
            if self._beyond[index] > 0:
                reason = "the target is out of the arm's reach"
            elif distance > _REACHED * anatomy.com_height and stalled:
                reason = "balance or a limit holds the hand back"
            else:
                continue
            found.append(Shortfall(f"{SIDES[index]} hand", distance, "m", reason))
        return found

    def _index(self, side: str) -> int:
        if side not in SIDES:
            raise unknown_name("hand", side, SIDES)
        if len(self._readers) != 2:
            raise InputError(f"{self._anatomy.robot.name} has no {side} hand")
        return SIDES.index(side)

    def _point(self, side: str, given: Any) -> Numbers:
        self._index(side)
        try:  # three plain floats need no array, and targets may come on every tick
            x, y, z = given.tolist() if hasattr(given, "tolist") else given
            if type(x) is type(y) is type(z) is float and math.isfinite(x + y + z):
                return x, y, z
        except (TypeError, ValueError):
            pass
        return tuple(finite_array(side, given, (3,)).tolist())

    def _set_goal(self, index: int, goal: Numbers) -> None:
        hand = self._targets.hand(index)
        if goal and hand.goal:
            moved = abs(complex(goal[0] - hand.goal[0], goal[1] - hand.goal[1]))
            self.jump = max(self.jump, math.hypot(moved, goal[2] - hand.goal[2]))
        elif goal or hand.goal:
            self.jump = math.inf
        hand.goal, self.busy = goal, True
        if not goal:
            hand.position, self._beyond[index] = (), 0.0

    def _aim_within_reach(self, index: int, hand: HandTarget) -> None:
        arm: ArmReach = self._anatomy.arms[index]
        values: list[float] = self._readers[index].read()
        goal, shoulder = complex(hand.goal[0], hand.goal[1]), _place(values, _SHOULDER)
        goal_z: float = hand.goal[2]
        shoulder_z: float = values[_SHOULDER + 2]
        distance = math.hypot(abs(goal - shoulder), goal_z - shoulder_z)
        length = _STRETCH * arm.length
        share = length / distance if distance > length else 1.0
        place, z = shoulder + share * (goal - shoulder), shoulder_z + share * (goal_z - shoulder_z)
        carried = clip((distance / length - 1) / _CARRIED, 0.0, 1.0)
        velocity, climb = carried * _place(values, _SHOULDER + 3), carried * values[_SHOULDER + 5]
        hand.position = (
            place.real,
            place.imag,
            z,
            velocity.real,
            velocity.imag,
            climb,
            0.0,
            0.0,
            0.0,
        )
        # A hand that is far off, as at a joint's limit, must not drag the body after it.
        error = math.hypot(abs(goal - _place(values, _HAND)), goal_z - values[_HAND + 2])
        hand.effort = max(1 / (1 + (error / (_NEAR * self._leg)) ** 2), _LEAST_EFFORT)
        self._beyond[index] = distance - length

    def _slacken(self, arm: ArmReach) -> None:
        """With its hand held, an arm that strove for its posture would push the body about."""
        anatomy, data, posture = self._anatomy, self._kinematics.data, self._targets.posture
        angles = data.qpos[anatomy.places[arm.joints]]
        posture[0, arm.joints] = angles + _SLACK**2 * (anatomy.posture[arm.joints] - angles)
        posture[1, arm.joints] = (1 - _SLACK) * data.qvel[anatomy.dofs[arm.joints]]


def _place(values: list[float], at: int) -> complex:
    return complex(values[at], values[at + 1])

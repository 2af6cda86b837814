"""The hands' orders, whatever the skill."""

import math
from typing import Any

from surefoot._arguments import finite_array, unknown_name
from surefoot._geometry import Turn, Vec, vec_at
from surefoot.body._anatomy import Anatomy, ArmReach
from surefoot.body._hand import Hand
from surefoot.body._loads import FeltLoads
from surefoot.body._pose import Pose
from surefoot.body._posture import Posture
from surefoot.body._roles import SIDES
from surefoot.body._senses import Senses
from surefoot.body._shortfall import Shortfall
from surefoot.body._targets import Targets
from surefoot.errors import InputError

FRAMES = ("world", "heading", "torso")
_SLACK: float = 0.25  # share of the posture's frequency that is left to a busy arm
_POSED_SLACK: float = 0.7  # with a whole pose, which leaves only the elbow to keep down
_HOLDING: float = 30.0  # times its weight, for one that presses: the other may not drag it off
_PUSHING: float = 0.03  # in weights: a level force on the hands that is worth leaning on
_LINGERING: float = 4.0  # in sqrt(z/g), for which they are still taken to push after it


class Hands:
    """Checks and keeps the orders, and has each hand write its target.

    Attributes:
        busy: Whether any hand has a goal.
        jump: The furthest that the last call moved a goal, in m; infinite for a new one.
        leaning: The body stoops for any goal that is nearly in reach, and not only for low ones.
    """

    busy: bool
    jump: float
    leaning: bool
    _slack_time: float  # since they last pushed
    _anatomy: Anatomy
    _senses: Senses
    _targets: Targets
    _felt: FeltLoads
    _posture: Posture
    _hands: list[Hand]
    _presses: list[Any]  # for each hand a force, or `None`

    def __init__(
        self, anatomy: Anatomy, senses: Senses, targets: Targets, felt: FeltLoads, posture: Posture
    ) -> None:
        self._anatomy, self._senses, self._targets = anatomy, senses, targets
        self._felt, self._posture = felt, posture
        self._hands = [
            Hand(anatomy, index, senses.kinematics, targets.hand(index))
            for index in range(len(anatomy.arms))
        ]
        self._presses = [None] * len(self._hands)
        self.busy, self.jump, self.leaning = False, 0.0, False
        self._slack_time = math.inf

    def hand(self, index: int) -> Hand:
        return self._hands[index]

    def index(self, side: str) -> int:
        if side not in SIDES:
            raise unknown_name("hand", side, SIDES)
        if len(self._hands) != 2:
            raise InputError(f"{self._anatomy.robot.name} has no {side} hand")
        return SIDES.index(side)

    def reach(self, left: Any, right: Any, frame: str) -> None:
        """Give goals to the hands that are not `None`. If one is refused, nothing changes."""
        if frame not in FRAMES:
            raise unknown_name("frame", frame, FRAMES)
        first = None if left is None else self.point("left", left)
        second = None if right is None else self.point("right", right)
        self.jump = 0.0
        if first is not None:
            self.set_goal(0, frame, first, turn_of(left))
        if second is not None:
            self.set_goal(1, frame, second, turn_of(right))

    def set_goal(self, index: int, frame: str, goal: Vec, turn: Turn | None) -> None:
        hand = self.hand(index)
        if not hand.frame:
            self._felt.use_hand(index, True)
        self.jump, self.busy = max(self.jump, hand.set(frame, goal, turn)), True

    def press(self, index: int, force: Vec) -> None:
        """Push with a force, in the axes of the hand's goal. Zeros end that."""
        self._presses[index] = force if force.length() else None
        self._felt.press(index, (0.0, 0.0, 0.0), 0.0)

    def release(self, sides: tuple[str, ...]) -> None:
        """Free the hands that are named, or all."""
        for index in [self.index(side) for side in sides] or range(len(self._hands)):
            self.free(index)

    def free(self, index: int) -> None:
        self.hand(index).free()
        self.press(index, Vec(0.0, 0.0, 0.0))
        self._felt.use_hand(index, False)
        self._felt.shed(index, 0.0)
        self._felt.feel_at(index, (0.0, 0.0, 0.0))
        self.busy = bool([hand for hand in self._hands if hand.frame])
        self._posture.stoop_for([])
        if not self.busy:
            self._senses.pushing, self._slack_time = False, math.inf

    def aim(self, arms_alone: bool, held: bool) -> None:
        """Write the busy hands' targets. With `arms_alone` they go only as far as the arms do.

        The posture of arms that are `held` is left to `HeldArms`.
        """
        anatomy, senses, low, total = self._anatomy, self._senses, [], 0j
        propped = not arms_alone and self._presses.count(None) < len(self._presses)
        for index in range(len(self._hands)):
            hand = self.hand(index)
            if not hand.frame:
                continue
            felt = self._felt.level_force(index)
            total += felt
            free = self._presses[index] is None
            hand.aim(senses, arms_alone, felt if free else 0j, free and propped)
            if arms_alone and not held:
                self._slacken(hand.arm, _POSED_SLACK if hand.target.orientation else _SLACK)
            if self._presses[index] is not None:
                hand.target.effort *= 1.0 if arms_alone else _HOLDING
                force = hand.axes.apply(self._presses[index])
                along = force.scaled(1 / force.length())
                self._felt.press(index, (along.x, along.y, along.z), -force.length())
            if not hand.target.on_torso:
                low += self._posture.low_point(senses, index, hand.goal, self.leaning)
        self._posture.stoop_for(low)
        self._slack_time += senses.elapsed
        if abs(total) > _PUSHING * anatomy.weight:
            self._slack_time = 0.0
        senses.pushing = self._slack_time < _LINGERING * anatomy.time_scale

    def shortfalls(self) -> list[Shortfall]:
        found = []
        for index, hand in enumerate(self._hands):
            if hand.target.position:
                found += hand.shortfalls(f"{SIDES[index]} hand")
        return found

    def point(self, side: str, given: Any) -> Vec:
        """Of a `Pose` or of three numbers, checked."""
        self.index(side)
        if isinstance(given, Pose):
            given = given.position
        try:  # three plain floats need no array, and targets may come on every tick
            x, y, z = given.tolist() if hasattr(given, "tolist") else given
            if type(x) is type(y) is type(z) is float and math.isfinite(x + y + z):
                return Vec(x, y, z)
        except (TypeError, ValueError):
            pass
        return vec_at(finite_array(side, given, (3,)).tolist(), 0)

    def _slacken(self, arm: ArmReach, slack: float) -> None:
        """With its hand held, an arm that strove for its posture would push the body about."""
        anatomy, data, posture = self._anatomy, self._senses.kinematics.data, self._targets.posture
        angles = data.qpos[anatomy.places[arm.joints]]
        posture[0, arm.joints] = angles + slack**2 * (anatomy.posture[arm.joints] - angles)
        posture[1, arm.joints] = (1 - slack) * data.qvel[anatomy.dofs[arm.joints]]


def turn_of(given: Any) -> Turn | None:
    if not isinstance(given, Pose):
        return None
    numbers: list[float] = given.quaternion.tolist()
    return Turn(numbers[0], vec_at(numbers, 1))

"""The orders for all above the legs. The latest for an arm holds: its hand's, or its joints'."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from surefoot._arguments import finite_array, number, unknown_name
from surefoot._geometry import vec_at
from surefoot.body import SIDES, Body, Shortfall, turn_of
from surefoot.errors import InputError
from surefoot.humanoid._brace import Brace
from surefoot.humanoid._fingers import closed_fingers

_JUMP = 0.1  # in legs: a hand's target that moves further than this at once is eased in


class Arms:
    """Checks each order whole, so that one which is refused changes nothing.

    Attributes:
        braces: By the hand's index.
    """

    def __init__(self, body: Body) -> None:
        self._body, self._robot = body, body.anatomy.robot
        self._jump = _JUMP * body.anatomy.limbs.leg_length
        self._arms = [arm.joints.tolist() for arm in body.anatomy.arms]
        self._legs = {name for foot in self._robot.feet for name in foot.joints}
        self._fingers = [closed_fingers(self._robot, side) for side in range(len(self._arms))]
        self.reset()

    def reset(self) -> None:
        self.braces: dict[int, Brace] = {}
        self._afterwards: dict[int, Callable[[], None]] = {}  # orders that wait for a brace to end
        self._gripping: set[int] = set()

    def reach(self, left: Any, right: Any, frame: str) -> None:
        body, hands = self._body, self._body.hands
        hands.reach(left, right, frame)
        if self.braces or body.joints.springs:
            for index, given in enumerate((left, right)):
                if given is not None:
                    body.joints.release(self._arms[index])
                    goal = frame, hands.point(SIDES[index], given), turn_of(given)
                    self._after_brace(index, partial(hands.set_goal, index, *goal))
        if hands.jump > self._jump:
            body.bridge()

    def press(self, left: Any, right: Any) -> None:
        hands, forces = self._body.hands, {}
        for index, side, given in self._given(left, right):
            if not hands.hand(index).frame or index in self.braces:
                raise InputError(f"the {side} hand needs a target from `reach` to press at")
            forces[index] = vec_at(finite_array(side, given, (3,)).tolist(), 0)
        for index, force in forces.items():
            hands.press(index, force)

    def brace(self, left: Any, right: Any) -> None:
        body = self._body
        if not body.felt.wanted:
            raise InputError("a hand can feel for a surface only with estimate_loads=True")
        made = {
            index: Brace(body, index, body.hands.point(side, given), turn_of(given))
            for index, side, given in self._given(left, right)
        }
        for index, brace in made.items():
            body.joints.release(self._arms[index])
            if not self._after_brace(index, partial(self.braces.__setitem__, index, brace)):
                self.braces[index] = brace
                body.bridge()

    def release(self, sides: tuple[str, ...]) -> None:
        body = self._body
        for index in [body.hands.index(side) for side in sides] or range(len(self._arms)):
            freed = body.joints.release([*self._arms[index], *self._fingers[index]])
            self._gripping -= set(self._fingers[index])
            self._free_hand(index)
            if freed:
                body.bridge()

    def set_joints(self, goals: Mapping[str, float | None], stiffness: Any, torque: Any) -> None:
        if not isinstance(goals, Mapping):
            raise InputError(f"joints must map names to angles, not be a {type(goals).__name__}")
        angles = {
            self._index(name): None if goal is None else number(name, goal)
            for name, goal in goals.items()
        }
        stiffness = None if stiffness is None else number("stiffness", stiffness, above=0)
        torque = None if torque is None else number("torque", torque, above=0, infinite=True)
        joints, driven = self._body.joints, set(self._body.joints.springs)
        joints.release([index for index, angle in angles.items() if angle is None])
        for index, angle in angles.items():
            if angle is None:
                continue
            spring = joints.spring(index)
            spring.goal, spring.stiffness = angle, stiffness or spring.stiffness
            if torque is not None:
                spring.most = min(torque, self._robot.torque_limits[index])
        self._gripping -= set(angles)
        if driven != set(joints.springs):
            self._body.bridge()
            for side, arm in enumerate(self._arms):
                if set(arm) & set(joints.springs):
                    self._free_hand(side)

    def grip(self, left: Any, right: Any) -> None:
        torques, names = {}, self._robot.joint_names
        for index, side, given in self._given(left, right):
            if not self._fingers[index]:
                raise InputError(f"the {side} hand of {self._robot.name} has no driven fingers")
            torques[index] = number(side, given, at_least=0)
        for index, torque in torques.items():
            closed, stance = self._fingers[index], self._body.anatomy.posture
            goals = {names[joint]: closed[joint] if torque else stance[joint] for joint in closed}
            self.set_joints(goals, None, torque or float("inf"))
            self._gripping |= set(closed) if torque else set()

    def end_braces(self) -> None:
        for index, brace in self.braces.items():
            if brace.stage != "leaving":
                self._free_hand(index)

    def advance(self, planted: bool) -> None:
        """Move the braces on by a tick."""
        for index, brace in list(self.braces.items()):
            if not brace.advance(planted):
                del self.braces[index]
                self._body.hands.free(index)
                self._afterwards.pop(index)()
                self._body.bridge()

    def shortfalls(self) -> list[Shortfall]:
        found = self._body.joints.shortfalls(self._body.senses, self._gripping)
        found += self._body.held_arms.shortfalls()
        return found + [each for brace in self.braces.values() for each in brace.shortfalls()]

    def _given(self, left: Any, right: Any) -> list[tuple[int, str, Any]]:
        pairs = zip(SIDES, (left, right), strict=True)
        return [
            (self._body.hands.index(side), side, each) for side, each in pairs if each is not None
        ]

    def _index(self, name: str) -> int:
        names = self._robot.joint_names
        if name in self._legs:
            raise InputError(f"{name} is in a leg, which balance needs. Bend it by `set_posture`")
        if name not in names:
            raise unknown_name("driven joint", name, (n for n in names if n not in self._legs))
        return names.index(name)

    def _free_hand(self, index: int) -> None:
        hands = self._body.hands
        if not self._after_brace(index, partial(hands.free, index)) and hands.hand(index).frame:
            hands.free(index)
            self._body.bridge()

    def _after_brace(self, index: int, order: Callable[[], None]) -> bool:
        """A hand that bears weight first gives it back. Returns whether the order must wait."""
        if index not in self.braces:
            return False
        if self.braces[index].stage != "leaving":
            self.braces[index].leave()
        self._afterwards[index] = order
        return True

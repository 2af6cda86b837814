"""From an action, whose numbers run from -1 to 1, to calls of `Humanoid`'s setters."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surefoot._arguments import Array, finite_array, number, unknown_name
from surefoot.errors import InputError
from surefoot.humanoid import Humanoid
from surefoot.mechanics import rigid_body
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import Robot
from surefoot.sim import stance_height

Ranges = dict[str, tuple[float, float]]
_HANDS = {"left_hand": "left", "right_hand": "right"}
_ON = 0.5  # the share of its range above which a switch is on


def _groups(robot: Robot) -> dict[str, Ranges]:
    """Each command's numbers, with ranges that suit the robot's size."""
    height = stance_height(robot)
    pace = math.sqrt(GRAVITY * height)
    reach = {"x": (-0.2, 0.4), "y": (-0.3, 0.3), "z": (-0.2, 0.6)}
    return {
        "velocity": {
            "forward": (-0.25 * pace, 0.5 * pace),
            "left": (-0.15 * pace, 0.15 * pace),
            "turn": (-1.0, 1.0),
        },
        "posture": {
            "crouch": (0.0, 0.3 * height),
            "roll": (-0.3, 0.3),
            "pitch": (-0.2, 0.6),
            "yaw": (-0.6, 0.6),
        },
        **{
            hand: {f"{hand}_{axis}": (a * height, b * height) for axis, (a, b) in reach.items()}
            for hand in (_HANDS if len(robot.hands) == 2 else ())
        },
        "plant_feet": {"plant_feet": (0.0, 1.0)},
        "jump": {"jump": (0.0, 0.2 * height)},
    }


class Actions:
    """Zero is always "none of it": -1 is the low end of a range, and 1 is the high end.

    Attributes:
        names: Of the numbers in an action.
        residual: The last joint offsets, in rad; empty without them.
    """

    def __init__(
        self,
        robot: Robot,
        commands: Iterable[str],
        ranges: Mapping[str, Sequence[float]],
        residual: float,
    ) -> None:
        groups = _groups(robot)
        self._commands = list(dict.fromkeys([commands] if isinstance(commands, str) else commands))
        spans: Ranges = {}
        for command in self._commands:
            if command not in groups:
                raise unknown_name("command", command, groups)
            spans |= groups[command]
        self._count = len(spans)
        if residual := number("residual", residual, at_least=0):
            spans |= dict.fromkeys(robot.joint_names, (-residual, residual))
        if not spans:
            raise InputError("an action needs at least one command, or residual joint targets")
        for name, span in ranges.items():
            if name not in spans:
                raise unknown_name("name in ranges", name, spans)
            low, high = finite_array(f"the range of {name}", span, (2,))
            one_sided = spans[name][0] == 0
            if not low <= 0 <= high or low == high or (one_sided and low):
                rule = "start at 0" if one_sided else "hold 0"
                raise InputError(f"the range of {name} must be (low, high) and {rule}, not {span}")
            spans[name] = low, high
        self.names = tuple(spans)
        self._low, self._high = np.array(list(spans.values())).T
        self._rest = _hands_at_rest(robot)
        self.reset()

    def reset(self) -> None:
        self.residual: Array = np.zeros(len(self.names) - self._count)
        self._planted = self._jumped = False

    def of(self, values: Mapping[str, float]) -> NDArray[np.float32]:
        action = np.zeros(len(self.names), np.float32)
        for name, value in values.items():
            if name not in self.names:
                raise unknown_name("action", name, self.names)
            index, value = self.names.index(name), number(name, value)
            end = self._high[index] if value > 0 else -self._low[index]
            action[index] = np.clip(value / end, -1, 1) if end else 0.0
        return action

    def give(self, action: ArrayLike, body: Humanoid) -> None:
        shares = finite_array("action", action, (len(self.names),)).clip(-1, 1)
        amounts = np.where(shares > 0, shares * self._high, -shares * self._low)
        self.residual = amounts[self._count :]
        values = dict(zip(self.names[: self._count], amounts.tolist(), strict=False))
        for command in self._commands:
            if command == "velocity":
                body.set_velocity(**{name: values[name] for name in ("forward", "left", "turn")})
            elif command == "posture":
                body.set_posture(**{n: values[n] for n in ("crouch", "roll", "pitch", "yaw")})
            elif command in _HANDS:
                place = self._rest[command] + [values[f"{command}_{axis}"] for axis in "xyz"]
                body.reach(**{_HANDS[command]: place}, frame="heading")
            elif command == "jump":
                if (asked := values[command] > 0) and not self._jumped:
                    body.jump(height=values[command])
                self._jumped = asked
            else:
                if (planted := shares[self.names.index(command)] > _ON) != self._planted:
                    body.plant_feet() if planted else body.free_feet()
                self._planted = planted


def _hands_at_rest(robot: Robot) -> dict[str, Array]:
    """Where they are in the stance, from the ground under the base."""
    data, below = rigid_body.evaluate(robot.model, robot.stance), [*robot.stance[:2], 0]
    places = [rigid_body.pose(robot.model, data, hand.site)[0] - below for hand in robot.hands]
    return dict(zip(_HANDS, places, strict=False))

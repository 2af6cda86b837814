"""What the operator asks for, by the remote or the keyboard."""

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from surefoot.hardware import Supervisor
    from surefoot.hardware.unitree import Remote

HELP = [
    ("Start", "Start", "Enter"),
    ("Walk", "hold R1, and use the sticks", "hold W, S, A, D; Q and E turn"),
    ("Damp at once", "B", "Space"),
    ("Reset after a trip", "Select", "R"),
    ("Damp and end", "", "Ctrl-C"),
]
_WAYS = {"w": (1, 0, 0), "s": (-1, 0, 0), "a": (0, 1, 0), "d": (0, -1, 0)}
_WAYS |= {"q": (0, 0, 1), "e": (0, 0, -1)}
# A terminal does not say when a key is let go, but one that is held repeats within this many s.
_KEY_HOLDS = 0.7
_DEAD_ZONE = 0.1  # of a stick's travel
_SIDEWAYS = 0.5  # of the speed


class Operator:
    """The robot walks only while R1 or a key is held. Let go, it comes to a stand.

    One that was already held as the robot began to balance must be let go first.
    """

    def __init__(self, supervisor: "Supervisor", speed: float, turn: float) -> None:
        self._supervisor, self._scales = supervisor, (speed, _SIDEWAYS * speed, turn)
        self._way, self._until = (0, 0, 0), -math.inf
        self._armed = False
        self._buttons: frozenset[str] | None = None

    def heed(self, time: float, remote: "Remote", keys: str) -> None:
        supervisor, held = self._supervisor, remote.buttons
        # A button that was already down as this began is not a press.
        pressed = held - (held if self._buttons is None else self._buttons)
        self._buttons = held
        if "B" in held or " " in keys:
            supervisor.trip("the operator's stop")
        elif supervisor.mode == "tripped" and ("select" in pressed or "r" in keys):
            supervisor.reset()
        elif "start" in pressed or "\n" in keys:
            supervisor.start()
        for key in filter(_WAYS.__contains__, keys):
            self._way, self._until = _WAYS[key], time + _KEY_HOLDS
        way: tuple[float, ...] = self._way if time < self._until else (0, 0, 0)
        if "R1" in held:
            way = tuple(map(_beyond_dead_zone, (remote.left[1], -remote.left[0], -remote.right[0])))
        let_go = "R1" not in held and time >= self._until
        self._armed = supervisor.mode == "balancing" and (self._armed or let_go)
        forward, left, turn = (self._armed * a * b for a, b in zip(way, self._scales, strict=True))
        supervisor.controller.set_velocity(forward=forward, left=left, turn=turn)


def _beyond_dead_zone(stick: float) -> float:
    return math.copysign(max(abs(stick) - _DEAD_ZONE, 0.0), stick) / (1 - _DEAD_ZONE)

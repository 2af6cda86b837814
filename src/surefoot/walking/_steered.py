"""The commands of a body that walks as it is steered."""

from typing import Any

from surefoot._arguments import number
from surefoot.body import SIDES, Body, Reaching
from surefoot.control import Kinematics, State
from surefoot.errors import InputError
from surefoot.walking._gait.ground import HeightMap
from surefoot.walking._gait.parameters import Gait
from surefoot.walking._gait.primitive_skill import PrimitiveSkill
from surefoot.walking._status import WalkStatus

_HUGE = 1e6  # a greater order counts as this, since products of it must stay finite


class Steered(Reaching):
    """The base of `Walker` and `Humanoid`."""

    def __init__(self, body: Body, gait: PrimitiveSkill) -> None:
        super().__init__(body)
        self._gait: Any = gait
        self._height_map: HeightMap | None = None

    @property
    def gait(self) -> Gait:
        """The four parameters as they stand."""
        return self._gait.steering.gait()

    @property
    def status(self) -> WalkStatus:
        """A snapshot of how the last tick went."""
        return WalkStatus(**walking_status(self._body, self._gait), faults=self._body.faults())

    def set_velocity(self, *, forward: float = 0.0, left: float = 0.0, turn: float = 0.0) -> None:
        """Walk at `forward` and `left` m/s in the heading's axes, turning left at `turn` rad/s.

        Zeros bring it to a stand. A command that is too much is held to what is safe.
        """
        plain = type(forward) is type(left) is type(turn) is float
        if not (plain and abs(forward) + abs(left) + abs(turn) <= _HUGE):
            forward, left = _order("forward", forward), _order("left", left)
            turn = _order("turn", turn)
        self._gait.steering.set_velocity(complex(forward, left), turn)

    def set_gait(
        self,
        *,
        speed: float | None = None,
        height: float | None = None,
        length: float | None = None,
        direction: float | None = None,
    ) -> None:
        """Change any of the parameters of `Gait`. One left out stays as it is.

        A positive `speed` starts a walk straight ahead, and zero ends it.
        """
        now = self.gait
        gait = Gait(
            speed=now.speed if speed is None else _order("speed", speed, at_least=0),
            height=now.height if height is None else _order("height", height, above=0),
            length=now.length if length is None else _order("length", length),
            direction=now.direction if direction is None else _order("direction", direction),
        )
        self._gait.steering.set_gait(gait, speed is not None, direction is not None)

    def set_height_map(self, height: HeightMap | None) -> None:
        """Tell it the ground's z at any world (x, y), for climbing stairs. `None` forgets."""
        if height is not None and not callable(height):
            raise InputError(f"a height map is a function of x and y, not {type(height).__name__}")
        self._gait.set_height_map(height)
        self._height_map = height

    def observe(self, state: State) -> Kinematics | None:
        """The robot in a state, for setting your own tasks before `step`; `None` if not finite."""
        return self._body.controller.observe(state)


def _order(name: str, value: float, **bounds: Any) -> float:
    return min(max(number(name, value, **bounds), -_HUGE), _HUGE)


def walking_status(body: Body, gait: PrimitiveSkill) -> dict[str, Any]:
    """The fields of a `WalkStatus`, while `gait` is the active skill."""
    if body.fallen or not body.ticked:
        return {"phase": body.phase(), "fallen": body.fallen}
    shortfalls = (*gait.steering.shortfalls(), *body.hands.shortfalls())
    return {
        "phase": gait.phase(),
        "stance": SIDES[gait.cycle.stance] if gait.cycle.walking else None,
        "held_back": bool(shortfalls),
        "foothold": gait.walk.goals.foothold if gait.cycle.swinging else None,
        "shortfalls": shortfalls,
        "overdue": gait.overdue() or None,
    } | body.feelings()


def swing_velocity(walker: Steered) -> tuple[float, ...] | None:
    """(3,) that is commanded of the foot in the air, if there is one."""
    return walker._gait.swing_velocity() if walker._gait.cycle.swinging else None

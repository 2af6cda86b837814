"""What every public behaviour is: an adapter on one `Body`."""

from typing import Any

from numpy.typing import ArrayLike

from surefoot.body._body import Body
from surefoot.body._pose import Pose
from surefoot.control import Command, State
from surefoot.errors import InputError
from surefoot.robot import Robot


class Behaviour:
    """The base of `Humanoid`, `Walker`, `Balancer` and the other controllers of a whole robot."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self.robot: Robot = body.anatomy.robot

    @property
    def dt(self) -> float:
        """The time between ticks, in s."""
        return self._body.controller.dt

    def step(self, state: State) -> Command:
        """One tick. A state that is not finite gives a damping command, and says so."""
        return self._body.step(state)

    def stop(self) -> None:
        """Emergency stop: only damp the joints from now on, until `reset`."""
        self._body.stopped = True

    def reset(self) -> None:
        """Forget earlier ticks, a fall, a stop and all commands, and start from the next state."""
        self._body.reset()


class Reaching(Behaviour):
    """A behaviour whose hands take targets."""

    def reach(self, *, left: ArrayLike | None = None, right: ArrayLike | None = None) -> None:
        """Move hands to world points (3,), as far as they can go. One left out is unchanged."""
        self._body.hands.reach(_point(left), _point(right), "world")

    def release(self, *hands: str) -> None:
        """Let "left", "right" or, by default, both hands go free again."""
        self._body.hands.release(hands)


def _point(given: Any) -> Any:
    if isinstance(given, Pose):
        raise InputError("only a Humanoid turns its hands to a Pose: give this one its position")
    return given


def body_of(behaviour: Behaviour) -> Body:
    """For the packages that build on a behaviour."""
    return behaviour._body


def phase_of(controller: Any) -> str | None:
    """A controller's `status.phase`, if it has one, without working out the rest of its status."""
    if isinstance(controller, Behaviour) and type(controller).__module__.startswith("surefoot."):
        return controller._body.phase() if hasattr(type(controller), "status") else None
    return getattr(getattr(controller, "status", None), "phase", None)

"""What happens to a controller during a trial: its orders, and the push."""

import copy
import math
from collections.abc import Sequence
from typing import Any

from surefoot.errors import InputError
from surefoot.sim import Simulation
from surefoot.studies._run.setup import push_of
from surefoot.studies._spec.conditions import Conditions
from surefoot.studies._spec.declarations import Call

_EARLY = 1e-9  # s, so that rounding cannot put off an order by a step


def orders_of(conditions: Conditions, calls: Sequence[Call]) -> list[Call]:
    """The calls that the controller gets, in order of time."""
    command, orders = conditions.command, list(calls)
    if command.moves:
        velocity = {"forward": command.forward, "left": command.left, "turn": command.turn}
        orders.append(Call(at=command.start, method="set_velocity", arguments=velocity))
        if command.stop is not None:
            rest = dict.fromkeys(velocity, 0.0)
            orders.append(Call(at=command.stop, method="set_velocity", arguments=rest))
    return sorted(orders, key=lambda order: order.at)


def method_of(controller: Any, name: str) -> Any:
    method = getattr(controller, name, None)
    if not callable(method):
        kind = type(controller).__name__
        raise InputError(f"the study calls the controller's {name}(), and {kind} has none")
    return method


class Script:
    """Called before each step of the simulation.

    Attributes:
        push_time: When the push begins, once that is known.
    """

    def __init__(
        self, simulation: Simulation, controller: Any, conditions: Conditions, calls: Sequence[Call]
    ) -> None:
        self._simulation, self._controller, self._conditions = simulation, controller, conditions
        self._orders = orders_of(conditions, calls)
        self._due = 0.0
        self.push_time: float | None = None
        push = conditions.push
        self._awaited = push if push and push.by_gait else None
        self._matched = True
        if conditions.command.height_map:
            method_of(controller, "set_height_map")(simulation.terrain.height)
        if push and not push.by_gait:
            self._push(push.start)

    def __call__(self, time: float) -> None:
        while time >= self._due - _EARLY:
            if self._orders and time >= self._orders[0].at - _EARLY:
                order = self._orders.pop(0)
                method_of(self._controller, order.method)(**copy.deepcopy(order.arguments))
            self._due = self._orders[0].at if self._orders else math.inf
        if (push := self._awaited) is not None:
            matched = self._shows("phase", push.phase) and self._shows("stance", push.stance)
            if matched and not self._matched and time >= push.start - _EARLY:
                self._awaited = None
                self._push(time)
            self._matched = matched

    def _shows(self, name: str, wanted: str | None) -> bool:
        if wanted is None:
            return True
        try:
            return bool(getattr(self._controller.status, name) == wanted)
        except AttributeError:
            raise InputError(f"push.{name} needs a controller with `status.{name}`") from None

    def _push(self, cue: float) -> None:
        push = self._conditions.push
        if push and cue + push.delay + push.duration <= self._conditions.seconds + _EARLY:
            self.push_time = cue + push.delay
            self._simulation.push(push_of(push, self._conditions.start.yaw_deg, self.push_time))

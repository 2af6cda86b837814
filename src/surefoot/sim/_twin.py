"""A simulated robot that speaks its maker's protocol."""

import time
from collections.abc import Callable
from typing import Any

from surefoot._arguments import number
from surefoot.control import Command
from surefoot.hardware.unitree import Remote, StandIn
from surefoot.robot import Robot
from surefoot.sim._gantry import Gantry
from surefoot.sim._simulation import Simulation

_MOST_CATCHING_UP = 0.004  # s that it may be behind the clock; any more is written off


class Twin:
    """Serves a simulated Unitree G1, H1 or H1-2 over DDS, on loopback.

    It starts limp on a gantry, and obeys no command until its motion service is released. After
    that the last command holds. It needs the `unitree` extra.

    Args:
        robot: It must have the maker's joint names.
        domain: Of DDS.
        lockstep: Once commands come, wait up to a second for the answer to each state. Time then
            runs as fast as the two programs do, and a busy machine adds no delay.
        spelling: How it declares its bytes: "octet" as a robot does, or "uint8" as the maker's
            Python SDK does.
        **options: For its `Simulation`. By default it has a `Gantry()`, and no fall ends it.

    Attributes:
        simulation: Whose `lower` and `hoist` work the gantry.
    """

    def __init__(
        self,
        robot: Robot,
        *,
        domain: int = 1,
        lockstep: bool = False,
        spelling: str = "octet",
        **options: Any,
    ) -> None:
        self._stand_in, self._lockstep = StandIn(robot, domain, spelling, lockstep), lockstep
        options = {"gantry": Gantry(), "fall": None} | options
        self.simulation = Simulation(robot, self._stand_in, **options)

    @property
    def command(self) -> Command:
        """The one that holds."""
        return self._stand_in.command

    @property
    def obeyed(self) -> int:
        """How many commands it has taken."""
        return self._stand_in.obeyed

    @property
    def refused(self) -> int:
        """How many came before the release, or had a wrong CRC or variant."""
        return self._stand_in.refused

    def set_remote(self, remote: Remote) -> None:
        """What its states say of the remote from now on."""
        self._stand_in.set_remote(remote)

    def serve(self, seconds: float, *, until: Callable[[float], object] | None = None) -> None:
        """Run for that long, or until `until(time)` is true, keeping pace with the clock."""
        simulation, due = self.simulation, time.monotonic()
        end = simulation.time + number("seconds", seconds, at_least=0) - simulation.dt / 2
        while simulation.time < end and simulation.step():
            if until is not None and until(simulation.time):
                return
            now = time.monotonic()
            due = max(due + simulation.dt, now - _MOST_CATCHING_UP)
            if due > now and not (self._lockstep and self._stand_in.in_step):
                time.sleep(due - now)

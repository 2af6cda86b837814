"""One robot's part in a simulation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from surefoot._arguments import finite_array, number
from surefoot.errors import InputError
from surefoot.robot import Robot
from surefoot.sim._actuators import Actuators
from surefoot.sim._falls import FallRule
from surefoot.sim._gantry import Gantry
from surefoot.sim._plant import Plant
from surefoot.sim._push import Push
from surefoot.sim._sensors import Sensors

DEFAULT_TICK = 0.002  # s


@dataclass(frozen=True, eq=False)
class Actor:
    """A robot, its controller, and all that is particular to them in a simulation.

    Attributes:
        robot: The robot.
        controller: Anything with `step(state)` that returns a `Command` or an array of torques.
            A `hardware.Supervisor` is given readings instead.
        dt: Seconds between its ticks. By default `controller.dt`, or 2 ms if it has none.
        pose: (x, y, yaw) at which the robot's stance is set on the terrain, or its base fixed.
        qpos: (nq,) a start other than the stance. It is turned and moved by `pose` too.
        qvel: (nv,) starting velocities, turned likewise.
        plant: How its bodies differ from the controller's model.
        sensors: What the controller is told.
        actuators: How its motors differ from ideal ones.
        missed_ticks: The chance that a tick is skipped, so that the last command holds.
        jitter: Each measurement and each command is late by up to this much more, in s. It is a
            whole number of ticks.
        packet_loss: The chance that a measurement is lost, and likewise a command.
        gantry: A rope that it hangs from.
        pushes: Pushes on it. `Simulation.push` adds more while running.
        fall: What counts as a fall, which ends the run. With `None`, nothing does.
        tracked: The name of a body of the scenery whose pose and twist go into the `State`.
        driven_base: Whether `Command.base_wrench` (f; n, in world axes about the base's origin)
            acts on the base, as thrusters would.
        prefix: Put before all its names in the scene. Several robots get "robot0/" and so on.
        watch: Functions of no arguments, called after each tick. What they return is kept in
            `Recording.extras` under their names.
    """

    robot: Robot
    controller: Any
    _: KW_ONLY
    dt: float | None = None
    pose: Sequence[float] = (0.0, 0.0, 0.0)
    qpos: ArrayLike | None = None
    qvel: ArrayLike | None = None
    plant: Plant = field(default_factory=Plant)
    sensors: Sensors = field(default_factory=Sensors)
    actuators: Actuators = field(default_factory=Actuators)
    missed_ticks: float = 0.0
    jitter: float = 0.0
    packet_loss: float = 0.0
    gantry: Gantry | None = None
    pushes: Sequence[Push] = ()
    fall: FallRule | None = field(default_factory=FallRule)
    tracked: str | None = None
    driven_base: bool = False
    prefix: str | None = None
    watch: Mapping[str, Callable[[], ArrayLike]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.robot, Robot):
            raise InputError(f"robot must be a surefoot.Robot, not {type(self.robot).__name__}")
        if not callable(getattr(self.controller, "step", None)):
            kind = type(self.controller).__name__
            raise InputError(f"a controller needs a method step(state), and {kind} has none")
        number("missed_ticks", self.missed_ticks, at_least=0, at_most=0.99)
        number("jitter", self.jitter, at_least=0)
        number("packet_loss", self.packet_loss, at_least=0, at_most=0.99)
        if self.gantry is not None and not (
            isinstance(self.gantry, Gantry) and self.robot.floating
        ):
            raise InputError("gantry must be a sim.Gantry, for a robot with a floating base")
        if self.driven_base and not self.robot.floating:
            raise InputError("driven_base needs a robot with a floating base")
        finite_array("pose", self.pose, (3,))
        for name, size in (("qpos", self.robot.model.nq), ("qvel", self.robot.model.nv)):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, finite_array(name, getattr(self, name), (size,)))


def tick_of(actor: Actor) -> float:
    """Seconds between the actor's ticks."""
    dt = getattr(actor.controller, "dt", DEFAULT_TICK) if actor.dt is None else actor.dt
    return number("dt", dt, above=0)

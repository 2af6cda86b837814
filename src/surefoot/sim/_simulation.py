"""The simulation loop."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any

import mujoco
import numpy as np

from surefoot._arguments import number, unknown_name
from surefoot.control import State
from surefoot.errors import InputError
from surefoot.robot import Robot
from surefoot.sim._actor import Actor
from surefoot.sim._actuators import NonFiniteCommand
from surefoot.sim._bound import Bound
from surefoot.sim._gantry import Rope
from surefoot.sim._ground import GroundModel
from surefoot.sim._plant import Plant, vary
from surefoot.sim._push import Push
from surefoot.sim._recording import Outcome, Recording
from surefoot.sim._robot_loop import RobotLoop
from surefoot.sim._scene import TERRAIN, Member, Place, Scene, caught_warnings
from surefoot.sim._terrain import Flat, Terrain, Void

_RUNAWAY = 1e4  # rad/s or m/s; a norm of the velocities that only a numerical blow-up reaches
_OVERFLOWS = [int(mujoco.mjtWarning.mjWARN_CONTACTFULL), int(mujoco.mjtWarning.mjWARN_CNSTRFULL)]


class Simulation(Bound):
    """Robots in MuJoCo, moved by their joint torques, their contacts and declared forces alone.

    The same arguments give the same run, bit for bit, on one machine. `copy.deepcopy` and
    `pickle` work between any two steps, and copy the controllers too.

    Args:
        robot: A robot, or a list of `Actor`s for several in one scene.
        controller: The one robot's controller: anything with `step(state)`.
        terrain: The ground. By default it is flat; with fixed bases or no gravity there is none.
        scenery: `scenery(spec)` adds walls, objects or grips to the scene's `mujoco.MjSpec`, which
            already holds the robots. Its angles are in radians. Replays and videos call it again,
            so it must add the same things each time.
        ground: A model of the ground under the feet, in place of MuJoCo's contacts.
        contact_time: The time constant of MuJoCo's contacts with the terrain in s; more is softer.
        gravity: In m/s², downwards.
        timestep: Of the physics, in s. Ticks and delays are whole numbers of it.
        seed: Chooses sensor noise, scattered masses and missed ticks.
        record_every: Keep one tick in this many. `None` keeps none, for a run without end.
        **options: For one robot, any keyword of `Actor`, such as `pushes`, `sensors` or `pose`.

    Attributes:
        model: The scene's `mujoco.MjModel`, without the robots' visual geoms.
        data: Its `mujoco.MjData`. Positions and velocities are always up to date.
        terrain: The ground in use.
        actors: The robots, each with its prefix.
        dt: Seconds that `step` advances: the controller's tick, unless a delay or another robot's
            tick needs a finer one.
        outcome: How the run stands. Once it has failed, it goes no further.
        reason: Why it failed, in words.
    """

    def __init__(
        self,
        robot: Robot | Sequence[Actor],
        controller: Any = None,
        *,
        terrain: Terrain | None = None,
        scenery: Callable[[mujoco.MjSpec], object] | None = None,
        ground: GroundModel | None = None,
        contact_time: float = 0.02,
        gravity: float = 9.81,
        timestep: float = 0.001,
        seed: int = 0,
        record_every: int | None = 1,
        **options: Any,
    ) -> None:
        self.actors = _actors(robot, controller, options)
        gravity = number("gravity", gravity, at_least=0)
        self._timestep = number("timestep", timestep, above=0)
        number("contact_time", contact_time, at_least=2 * self._timestep)
        self._seed = _whole("seed", seed, least=0)
        if record_every is not None:
            record_every = _whole("record_every", record_every, least=1)
        if terrain is None:
            stands = gravity and any(actor.robot.floating for actor in self.actors)
            terrain = Flat() if stands else Void()
        if not isinstance(terrain, Terrain):
            raise InputError(f"terrain must be a Terrain such as Flat(), not {terrain!r}")
        self.terrain = terrain
        # Friction is set after compiling, so that a sweep over it shares one compiled model.
        shape = dataclasses.replace(terrain, friction=1.0)
        self._scene = Scene(tuple(map(_member, self.actors)), shape, scenery, ground is None)
        model = self._scene.model()
        _set_physics(model, self._timestep, gravity, terrain.friction, contact_time)
        self.data = data = mujoco.MjData(model)
        self._bind()
        places = [Place(self._scene, index, data) for index in range(len(self.actors))]
        randoms = np.random.default_rng(self._seed).spawn(len(places))
        for actor, place, random in zip(self.actors, places, randoms, strict=True):
            if actor.plant != Plant():
                vary(actor.plant, model, place, random)
                mujoco.mj_setConst(model, data)
        mujoco.mj_resetData(model, data)
        shared: dict[str, Any] = {
            "terrain": terrain,
            "ground": ground,
            "record_every": record_every,
        }
        self._loops = [
            RobotLoop(actor, data, place, random=random, **shared)
            for actor, place, random in zip(self.actors, places, randoms, strict=True)
        ]
        self._every_step = [apply for loop in self._loops for apply in loop.every_step]
        self._stride = math.gcd(*(loop.stride for loop in self._loops))
        self.dt = self._stride * self._timestep
        self._now = 0
        self.outcome, self.reason = Outcome.COMPLETED, ""
        self._warnings: list[str] = []
        with caught_warnings(self._warnings):
            mujoco.mj_forward(model, data)
        for loop in self._loops:
            loop.gauges.measure()

    def _bind(self) -> None:
        self.model: mujoco.MjModel = self.data.model
        self._qvel = self.data.qvel

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return self._now * self._timestep

    @property
    def state(self) -> State | None:
        """What the first robot's controller was last told. A supervisor's is a `Reading`."""
        return self._loops[0].state

    @property
    def command(self) -> Any:
        """What it last answered."""
        return self._loops[0].command

    def push(self, push: Push, *, actor: int = 0) -> None:
        """Add a push on the robot with that index, at once unless it has a later `start`."""
        if push.start is not None and push.start < self.time - self._timestep / 2:
            raise InputError(f"a push cannot start at {push.start:g} s: it is {self.time:g} s now")
        self._loops[actor].loads.add(push, self.time)

    def hoist(self, *, actor: int = 0) -> None:
        """Start to lift the robot with that index on its gantry."""
        self._rope(actor).hoisting = True

    def lower(self, *, actor: int = 0) -> None:
        """Start to let it down, until the rope is slack."""
        self._rope(actor).hoisting = False

    def _rope(self, actor: int) -> Rope:
        if (rope := self._loops[actor].loads.rope) is None:
            raise InputError("this robot has no rope: give its simulation gantry=sim.Gantry()")
        return rope

    def step(self) -> bool:
        """Advance by `dt`. False once the run has failed; `outcome` and `reason` say how."""
        with caught_warnings(self._warnings):
            return self._step()

    def run(
        self,
        seconds: float,
        *,
        script: Callable[[float], object] | None = None,
        until: Callable[[float], object] | None = None,
    ) -> Recording:
        """Advance by `seconds`, or to a failure. A controller's exception passes through.

        Args:
            seconds: How much longer to run.
            script: `script(time)` is called before each step, to give the controller its orders.
            until: `until(time)` is asked after each step, and stops the run by being true.

        Returns:
            The first robot's recording, from the very start.
        """
        count = round(number("seconds", seconds, at_least=0) / self.dt)
        with caught_warnings(self._warnings):
            for _ in range(0 if self.reason else count):
                if script is not None:
                    script(self._now * self._timestep)
                if not self._step():
                    break
                if until is not None and until(self._now * self._timestep):
                    self.outcome = Outcome.STOPPED
                    break
        return self.recording()

    def recording(self, *, actor: int = 0) -> Recording:
        """The run so far, of the robot with that index."""
        return self._loops[actor].recording(
            seed=self._seed,
            outcome=self.outcome,
            reason=self.reason,
            end_time=self.time,
            _scene=self._scene,
        )

    def _step(self) -> bool:
        if self.reason:
            return False
        self.outcome = Outcome.COMPLETED
        loops, now = self._loops, self._now
        for loop in loops:
            loop.loads.clear()
        for loop in loops:
            loop.loads.push(now * self._timestep, self.dt)
            try:
                loop.act(now)
            except NonFiniteCommand:
                return self._fail(Outcome.INVALID_COMMAND, "the command held NaN or infinity", loop)
            loop.loads.drive_base()
        try:
            self._advance()
        except mujoco.FatalError as error:
            return self._fail(Outcome.DIVERGED, f"MuJoCo stopped: {error}")
        if not math.hypot(*self._qvel.tolist()) < _RUNAWAY:
            return self._fail(Outcome.DIVERGED, "the velocities grew without bound")
        if self._warnings and self.data.warning.number[_OVERFLOWS].any():
            return self._fail(Outcome.DIVERGED, f"MuJoCo lost contacts: {self._warnings[-1]}")
        for loop in loops:
            if loop.falls is not None and (reason := loop.falls.reason()):
                return self._fail(Outcome.FELL, reason, loop)
        return True

    def _advance(self) -> None:
        """MuJoCo's steps, with their halves swapped so that positions end up to date."""
        model, data = self.model, self.data
        for remaining in range(self._stride, 0, -1):
            for apply in self._every_step:
                apply()
            mujoco.mj_step2(model, data)
            self._now += 1
            if remaining == 1:
                for loop in self._loops:
                    loop.gauges.measure()
            mujoco.mj_step1(model, data)

    def _fail(self, outcome: Outcome, reason: str, loop: RobotLoop | None = None) -> bool:
        whose = f"{loop.place.prefix.rstrip('/')}: " if loop and len(self._loops) > 1 else ""
        self.outcome, self.reason = outcome, whose + reason
        return False


def step_many(simulation: Simulation, count: int) -> None:
    """As `run`, but with no recording to build."""
    with caught_warnings(simulation._warnings):
        for _ in range(count):
            if not simulation._step():
                break


def play_on(simulation: Simulation) -> None:
    """Let a run go on through a fall, whether that has ended it or is yet to."""
    for loop in simulation._loops:
        loop.falls = None
    if simulation.outcome is Outcome.FELL:
        simulation.outcome, simulation.reason = Outcome.COMPLETED, ""


def simulated_scene(simulation: Simulation) -> Scene:
    """What its model was compiled from."""
    return simulation._scene


def _actors(robot: Any, controller: Any, options: dict[str, Any]) -> tuple[Actor, ...]:
    valid = [each.name for each in dataclasses.fields(Actor)][2:]
    for name in options.keys() - valid:
        raise unknown_name("option", name, [*valid, *Simulation.__init__.__kwdefaults__])  # type: ignore[misc]
    if not isinstance(robot, list | tuple):
        robot = [Actor(robot, controller, **options)]
    elif controller is not None or options:
        raise InputError("with a list of Actors, give controllers and their options to each Actor")
    if not robot or not all(isinstance(actor, Actor) for actor in robot):
        raise InputError("several robots must be given as a list of Actors, with at least one")
    actors = tuple(
        dataclasses.replace(actor, prefix=f"robot{index}/" if len(robot) > 1 else "")
        if actor.prefix is None
        else actor
        for index, actor in enumerate(robot)
    )
    if len({actor.prefix for actor in actors}) < len(actors):
        raise InputError("each Actor needs a prefix of its own")
    return actors


def _member(actor: Actor) -> Member:
    x, y, yaw = (0.0, 0.0, 0.0) if actor.robot.floating else map(float, actor.pose)
    gears = actor.actuators.compliance, actor.actuators.backlash
    return Member(actor.robot, actor.prefix or "", (x, y, yaw), gears)


def _whole(name: str, value: Any, *, least: int) -> int:
    if number(name, value, at_least=least) % 1:
        raise InputError(f"{name} must be a whole number, not {value}")
    return int(value)


def _set_physics(
    model: mujoco.MjModel, timestep: float, gravity: float, friction: float, contact_time: float
) -> None:
    option = model.opt
    option.timestep = timestep
    option.gravity[:] = 0, 0, -gravity
    option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    option.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET
    if model.ntree == 1:  # It is one island, and looking for others costs 5% of a step.
        option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND
    ground = model.geom_bodyid == model.body(TERRAIN).id
    model.geom_friction[ground, 0] = friction
    model.geom_solref[ground, 0] = contact_time

"""`HumanoidEnv`: learning on top of the whole-body controller."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from surefoot._arguments import Array, finite_array, number, optional_module
from surefoot.control import Command, State
from surefoot.errors import InputError
from surefoot.humanoid import Humanoid
from surefoot.learning._actions import Actions
from surefoot.mechanics.spatial import GRAVITY
from surefoot.policies import base_quantities
from surefoot.robot import Robot, resolve
from surefoot.sim import Simulation, step_many

gymnasium: Any = optional_module("gymnasium", extra="learning")

_TICK = 0.002  # s
_LARGEST = 1e6  # of any observed number
_JITTER = 0.01  # m/s; the standard deviation of the seeded starting velocity
Hook = Callable[["HumanoidEnv"], Any]


class HumanoidEnv(gymnasium.Env):
    """A simulated robot under `Humanoid`, which keeps its balance while a learner commands it.

    An episode ends with a fall or `done`, and is cut off after `seconds`. docs/learning.md lists
    the actions and observations. Each hook is called with the environment.

    Args:
        robot: A `Robot`, or its file or name.
        commands: Which the actions hold: "velocity", "posture", "left_hand", "right_hand",
            "plant_feet" and "jump".
        ranges: (low, high) by a name in `action_names`, in place of that which suits the robot.
        residual: If above 0, actions also offset each joint's target by up to this, in rad.
        period: The time between actions, in s. It is a whole number of 2 ms ticks.
        seconds: The longest episode.
        reward: Gives each step's reward. By default it is the CoM's progress along x, in m.
        done: Says whether the task has ended.
        observe: Gives further numbers for the observation, as many each time.
        on_reset: Sets the scene for an episode, in `simulation.data`, drawing on `np_random`.
        record: Whether `simulation.recording()` keeps the episode, for a page or a video.
        render_mode: There is none but `None`.
        **options: For the `Simulation`, such as `scenery`, `terrain`, `plant` or `sensors`.

    Attributes:
        robot: The robot.
        body: This episode's `Humanoid`.
        simulation: This episode's `Simulation`.
        period: The time between actions, in s.
        action_names: Of the numbers in an action.
        observation_names: Of the numbers in an observation.
    """

    def __init__(
        self,
        robot: Robot | str | os.PathLike[str] = "humanoid",
        *,
        commands: Iterable[str] = ("velocity",),
        ranges: Mapping[str, Sequence[float]] | None = None,
        residual: float = 0.0,
        period: float = 0.02,
        seconds: float = 20.0,
        reward: Hook | None = None,
        done: Hook | None = None,
        observe: Hook | None = None,
        on_reset: Hook | None = None,
        record: bool = False,
        render_mode: None = None,
        **options: Any,
    ) -> None:
        if render_mode is not None:
            raise InputError("it does not render: give record=True, and use views.write_video")
        for name in sorted(options.keys() & {"seed", "dt", "record_every"}):
            raise InputError(f"the environment sets {name} itself. Seeds go to reset(seed=...)")
        self.robot = robot = robot if isinstance(robot, Robot) else resolve(os.fspath(robot))
        self.period = number("period", period, at_least=_TICK)
        if abs(math.remainder(self.period, _TICK)) > 1e-9:
            raise InputError(f"period must be a whole number of {_TICK:g} s ticks, not {period}")
        self._most_steps = math.ceil(number("seconds", seconds, above=0) / self.period - 1e-9)
        self._actions = Actions(robot, commands, ranges or {}, residual)
        self.action_names = self._actions.names
        self._reward, self._done, self._observe, self._on_reset = reward, done, observe, on_reset
        self._options: dict[str, Any] = options | {"record_every": 1 if record else None}
        joints = [robot.model.joint(name) for name in robot.joint_names]
        self._qpos = np.array([joint.qposadr[0] for joint in joints])
        self._dofs = np.array([joint.dofadr[0] for joint in joints])
        self._own_width: int | None = None
        self._begin()  # so that bad options are refused now, and `observe` shows its width
        self._own_width = 0 if observe is None else len(self._own_observations())
        self._ended = True
        self.observation_names = _observation_names(robot, self._own_width)
        box, width = gymnasium.spaces.Box, len(self.observation_names)
        self.action_space = box(-1.0, 1.0, (len(self.action_names),), np.float32)
        self.observation_space = box(-_LARGEST, _LARGEST, (width,), np.float32)

    def action(self, **values: float) -> NDArray[np.float32]:
        """The action for those values of `action_names`, in SI units and held to their ranges."""
        return self._actions.of(values)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """Begin an episode. The seed chooses the start, the noise, and what `on_reset` draws."""
        super().reset(seed=seed)
        if options:
            raise InputError("reset takes no options: set the scene in on_reset")
        self._begin()
        return self._observation(), self._info()

    def step(
        self, action: ArrayLike
    ) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        """Give the commands, and simulate one `period`."""
        if self._ended:
            raise gymnasium.error.ResetNeeded("no episode is under way: call reset")
        self._actions.give(action, self.body)
        simulation, before = self.simulation, self._com_x()
        self._advance(self.period)
        self._steps += 1
        if self._reward is not None:
            gained = self._reward(self)
        elif not math.isfinite(gained := self._com_x() - before):
            gained = 0.0
        terminated = bool(simulation.reason) or bool(self._done and self._done(self))
        truncated = not terminated and self._steps >= self._most_steps
        self._ended = terminated or truncated
        return self._observation(), number("reward", gained), terminated, truncated, self._info()

    def _begin(self) -> None:
        random, options = self.np_random, dict(self._options)
        if options.get("qvel") is None:
            options["qvel"] = np.zeros(self.robot.model.nv)
            options["qvel"][:2] = _JITTER * random.standard_normal(2)
        self._actions.reset()
        self.body = Humanoid(self.robot, _TICK)
        servo = getattr(options.get("actuators"), "servo", None)
        offset = len(self._actions.residual) > 0
        controller = _Residual(self.body, self._actions, bool(servo)) if offset else self.body
        seed = int(random.integers(2**32))
        self.simulation = Simulation(self.robot, controller, seed=seed, **options)
        self._base = self.simulation.model.body(self.robot.torso).rootid[0]
        self._steps, self._ended = 0, False
        if self._on_reset is not None:
            self._on_reset(self)
            mujoco.mj_forward(self.simulation.model, self.simulation.data)
        self._advance(_TICK)  # which gives the controller its first state

    def _advance(self, seconds: float) -> None:
        step_many(self.simulation, round(seconds / self.simulation.dt))

    def _com_x(self) -> float:
        return float(self.simulation.data.subtree_com[self._base, 0])

    def _observation(self) -> NDArray[np.float32]:
        state = self.simulation.state
        assert state is not None
        qpos, qvel, feet = state.qpos, state.qvel, state.foot_wrenches
        w, x, y, z = qpos[3:7].tolist()
        heading = math.atan2(w * z + x * y, 0.5 - y * y - z * z)
        parts: list[Any] = [
            *base_quantities(qpos, qvel).values(),
            qpos[:3],
            (math.cos(heading), math.sin(heading)),
            np.zeros(2) if feet is None else feet[:, 2] / (self.robot.mass * GRAVITY),
            qpos[self._qpos] - self.robot.stance[self._qpos],
            qvel[self._dofs],
            self._own_observations(),
        ]
        observation = np.concatenate(parts)
        if not np.abs(observation).max() <= _LARGEST:
            observation = np.nan_to_num(observation).clip(-_LARGEST, _LARGEST)
        return observation.astype(np.float32)

    def _own_observations(self) -> Array:
        if self._observe is None:
            return np.empty(0)
        return finite_array("what observe gives", np.ravel(self._observe(self)), (self._own_width,))

    def _info(self) -> dict[str, Any]:
        return {"time": self.simulation.time, "outcome": str(self.simulation.outcome)}


class _Residual:
    """Moves the servos' targets; or, without servos, adds the torque that they would."""

    def __init__(self, body: Humanoid, actions: Actions, servo: bool) -> None:
        self._body, self._actions, self._servo = body, actions, servo
        self.dt, self._limits = body.dt, body.robot.torque_limits

    @property
    def status(self) -> Any:
        return self._body.status

    def step(self, state: State) -> Command:
        command: Any = self._body.step(state)
        if command.status and self._servo:
            command.position = command.position + self._actions.residual
        elif command.status:
            torque = command.torque + command.stiffness * self._actions.residual
            command.torque = torque.clip(-self._limits, self._limits)
        return command


def _observation_names(robot: Robot, own: int) -> tuple[str, ...]:
    vectors = ("base_lin_vel", "base_ang_vel", "projected_gravity", "base")
    return (
        *(f"{name}_{axis}" for name in vectors for axis in "xyz"),
        *("heading_cos", "heading_sin", "load_left", "load_right"),
        *(f"{joint}.{kind}" for kind in ("position", "velocity") for joint in robot.joint_names),
        *(f"own_{index}" for index in range(own)),
    )


gymnasium.register("Surefoot-v0", entry_point="surefoot.learning:HumanoidEnv")

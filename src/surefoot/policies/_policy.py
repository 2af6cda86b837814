"""`Policy`: a learned network as a controller."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from surefoot._arguments import Array, number, real_array, unknown_name
from surefoot.body import Shortfall
from surefoot.control import Command, State, Status
from surefoot.errors import InputError
from surefoot.policies._description import describe
from surefoot.policies._files import find_files
from surefoot.policies._network import Network
from surefoot.policies._observation import GaitClocks, History, base_quantities
from surefoot.policies._published import published_keys
from surefoot.robot import Robot, naming
from surefoot.walking import WalkStatus

_OUTPUTS = ("servo", "torque")
_HOLDING = 20 * math.pi  # rad/s; of the servos on joints that the policy does not drive


@dataclass(frozen=True, kw_only=True)
class PolicyStatus(WalkStatus):
    """How a policy stood after its last tick. Only a `Policy` makes one.

    Its `phase` is "standing" or "walking", by its command, or "fallen". A network tells nothing of
    its `stance` or `foothold`, which are `None`.
    """


class Policy:
    """Drives a robot with a learned velocity policy, from an ONNX file as it was published.

    The network runs at its own rate, and its joint targets hold in between. Joints that it does
    not drive hold their stance. It needs the `policies` extra.

    Args:
        robot: The robot that it was trained for.
        path: The .onnx file, its deploy.yaml or its TOML description, or their folder. See
            docs/policies.md.
        dt: The time between calls of `step`, in s. At most the network's `period`.
        limit_commands: Whether `set_velocity` is held to the ranges that the policy states.
        output: "servo" gives joint targets and gains, with zero torque. "torque" gives the torques
            of those servos, for a loop that has none; damping is capped to be stable at `dt`.

    Attributes:
        robot: The robot.
        dt: The time between calls of `step`, in s.
        period: The time between runs of the network, in s.
        ready_pose: (joints,) the angles at which the policy expects to take over.

    Raises:
        InputError: If the description lacks something, or does not fit the network or the robot.
    """

    def __init__(
        self,
        robot: Robot,
        path: str | os.PathLike[str],
        *,
        dt: float = 0.002,
        limit_commands: bool = True,
        output: str = "servo",
    ) -> None:
        if not isinstance(robot, Robot) or not robot.floating:
            raise InputError("a Policy takes a Robot with a floating base, and then a path")
        if output not in _OUTPUTS:
            raise unknown_name("output", output, _OUTPUTS)
        self.robot, self._limit_commands, self._servo = robot, limit_commands, output == "servo"
        with naming(path):
            files = find_files(Path(path))
            self._network = network = Network(files.network)
            keys = published_keys(files, network.metadata, robot)
            self._description = told = describe(keys, robot, next(iter(network.shapes), ""))
            self.period = told.period
            self.dt = number("dt", dt, above=0, at_most=told.period)
            self._place_joints()
            self.reset()
            self._check_widths()

    def _place_joints(self) -> None:
        robot, told = self.robot, self._description
        joints = [robot.model.joint(name) for name in robot.joint_names]
        self._qpos = np.array([joint.qposadr[0] for joint in joints])
        self._dofs = np.array([joint.dofadr[0] for joint in joints])
        self._seen = np.array([robot.joint_names.index(name) for name in told.joints])
        self._driven = np.array([robot.joint_names.index(name) for name in told.action_joints])
        inertia = 1 / robot.model.dof_invweight0[self._dofs]
        self.ready_pose: Array = robot.stance[self._qpos]
        self._stiffness, self._damping = inertia * _HOLDING**2, 2 * inertia * _HOLDING
        self.ready_pose[self._seen] = told.default_pose
        self._stiffness[self._seen], self._damping[self._seen] = told.stiffness, told.damping
        self._stable_damping = np.minimum(self._damping, inertia / self.dt)

    def _check_widths(self) -> None:
        for name, history in self._histories.items():
            if name not in self._network.shapes:
                raise unknown_name("input of the network", name, self._network.shapes)
            if history.width != (width := self._network.width(name)):
                times = width / history.width
                hint = f" It would fit with history = {times:g}." if times.is_integer() else ""
                raise InputError(
                    f"the network's input {name!r} is {width} wide, but its terms come to "
                    f"{history.width}: {history.layout()}.{hint}"
                )
        count = self._network.connect({n: each.width for n, each in self._histories.items()})
        if count != len(self._driven):
            raise InputError(
                f"the network gives {count} actions, but is described as driving "
                f"{len(self._driven)} joints. Name those that it drives as `action_joints`"
            )

    @property
    def status(self) -> PolicyStatus:
        """A snapshot of how the last tick went."""
        return PolicyStatus(phase="fallen", fallen=True) if self._fallen else self._status

    def set_velocity(self, *, forward: float = 0.0, left: float = 0.0, turn: float = 0.0) -> None:
        """Walk at `forward` and `left` m/s in the base's axes, turning left at `turn` rad/s."""
        asked = np.array([number("forward", forward), number("left", left), number("turn", turn)])
        self._command = asked
        if self._limit_commands:
            self._command = np.clip(asked, *self._description.commands) * (asked != 0)
        x, y, yaw = (asked - self._command).tolist()
        held = ("velocity", math.hypot(x, y), "m/s"), ("turn", abs(yaw), "rad/s")
        shortfalls = tuple(
            Shortfall(name, amount, unit, "it is beyond the range that the policy states")
            for name, amount, unit in held
            if amount
        )
        phase = "walking" if self._command.any() else "standing"
        self._status = PolicyStatus(phase=phase, held_back=bool(shortfalls), shortfalls=shortfalls)

    def stop(self) -> None:
        """Emergency stop: only damp the joints from now on, until `reset`."""
        self._stopped = True

    def reset(self) -> None:
        """Forget earlier ticks, a fall, a stop and the command, and start from the next state."""
        told = self._description
        self._histories = {
            name: History(terms, by_frame=told.by_frame, fill_with_zeros=told.fill_with_zeros)
            for name, terms in told.inputs.items()
        }
        self._clocks = GaitClocks(math.tau * told.period / told.stride_seconds)
        self._network.forget()
        self._action, self._target = np.zeros(len(self._driven)), self.ready_pose.copy()
        self._due, self._stopped, self._fallen = -math.inf, False, False
        self.set_velocity()

    def step(self, state: State) -> Command:
        """One tick. A state or an action that is not finite gives a damping command."""
        qpos, qvel = real_array("qpos", state.qpos), real_array("qvel", state.qvel)
        if (qpos.shape, qvel.shape) != ((self.robot.model.nq,), (self.robot.model.nv,)):
            raise InputError(
                f"qpos and qvel must have {self.robot.model.nq} and {self.robot.model.nv} "
                f"numbers, not shapes {qpos.shape} and {qvel.shape}"
            )
        status = self._advance(state.time, qpos, qvel)
        ok, zeros = status is Status.OK, np.zeros(len(self._dofs))
        stiffness, torque = self._stiffness * ok, zeros
        if not self._servo:
            torque = stiffness * (self._target - qpos[self._qpos])
            torque = np.nan_to_num(torque) - self._stable_damping * np.nan_to_num(qvel[self._dofs])
            return Command(
                np.clip(torque, -self.robot.torque_limits, self.robot.torque_limits), status=status
            )
        return Command(
            torque,
            status=status,
            position=self._target.copy(),
            velocity=zeros.copy(),
            stiffness=stiffness,
            damping=self._damping.copy(),
        )

    def _advance(self, time: float, qpos: Array, qvel: Array) -> Status:
        """Renew the joint targets, if that is due."""
        if self._stopped or self._fallen:
            return Status.STOPPED if self._stopped else Status.FALLEN
        if not math.isfinite(time + sum(qpos.tolist()) + sum(qvel.tolist())) or not qpos[3:7].any():
            return Status.INVALID_INPUT
        late = time - self._due
        if -self.period - self.dt < late < -self.dt / 2:
            return Status.OK
        told, quantities = self._description, self._quantities(qpos, qvel)
        if -quantities["projected_gravity"][2] < math.cos(min(told.fall_tilt, math.pi)):
            self._fallen = True
            return Status.FALLEN
        action = self._network({n: each.add(quantities) for n, each in self._histories.items()})
        if not np.isfinite(action).all():
            self._network.forget()
            return Status.INVALID_INPUT
        self._action = np.clip(action, -told.action_clip, told.action_clip)
        target = told.action_offset + told.action_scale * self._action
        self._target[self._driven] = np.clip(target, *told.target_range)
        # It keeps its beat through jitter, and takes a new one after a gap or a jump of the clock.
        self._due = (self._due if abs(late) < self.period / 2 + self.dt / 4 else time) + self.period
        return Status.OK

    def _quantities(self, qpos: Array, qvel: Array) -> dict[str, Array]:
        angles, command = qpos[self._qpos[self._seen]], self._command
        return {
            **base_quantities(qpos, qvel),
            **self._clocks.advance(command),
            "velocity_commands": command,
            "command_lin_vel": command[:2],
            "command_ang_vel": command[2:],
            "joint_pos": angles,
            "joint_pos_rel": angles - self._description.default_pose,
            "joint_vel_rel": qvel[self._dofs[self._seen]],
            "last_action": self._action,
        }

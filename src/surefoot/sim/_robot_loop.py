"""One robot in a running simulation: the loop from its sensors to its motors."""

import cmath
import dataclasses
import math
from collections import deque
from time import perf_counter
from typing import Any

import mujoco
import numpy as np

from surefoot._arguments import Array, real_array
from surefoot._geometry import euler_quaternion
from surefoot.body import phase_of
from surefoot.control import State
from surefoot.errors import InputError
from surefoot.hardware import ReadingController
from surefoot.sim import _scene
from surefoot.sim._actor import Actor, tick_of
from surefoot.sim._actuators import Motors, NonFiniteCommand, Order
from surefoot.sim._bound import Bound
from surefoot.sim._encoders import Encoders
from surefoot.sim._falls import FallDetector
from surefoot.sim._gantry import Rope
from surefoot.sim._gauges import Gauges
from surefoot.sim._ground import GroundModel, SoleForces
from surefoot.sim._instruments import Instruments
from surefoot.sim._link import Link
from surefoot.sim._loads import Loads
from surefoot.sim._recorder import Recorder
from surefoot.sim._recording import Recording
from surefoot.sim._scene import Place
from surefoot.sim._sensing import Sensing
from surefoot.sim._terrain import Terrain, Void


class RobotLoop(Bound):
    """Connects an actor's controller to its robot in the scene. Instants are physics steps."""

    def __init__(
        self,
        actor: Actor,
        data: mujoco.MjData,
        place: Place,
        *,
        terrain: Terrain,
        ground: GroundModel | None,
        random: np.random.Generator,
        record_every: int | None,
    ) -> None:
        self.actor, self.place, self._data = actor, place, data
        model = data.model
        self._timestep = timestep = model.opt.timestep
        self._period = _whole_steps("dt", tick_of(actor), timestep)
        self._sensor_delay = _whole_steps("the sensor delay", actor.sensors.delay, timestep)
        self._command_delay = _whole_steps("the actuator delay", actor.actuators.delay, timestep)
        self.stride = math.gcd(self._period, self._sensor_delay, self._command_delay)
        self._record_every = self._period * (record_every or 0)
        _set_start(actor, terrain, data.qpos[place.qpos], data.qvel[place.qvel])

        feet = actor.robot.feet
        soles = SoleForces(ground, terrain, data, place) if ground and feet else None
        self._schedule, noise, mounting, *links = random.spawn(5)
        self._encoders = Encoders(actor, data, place, mounting)
        raw, actuators = isinstance(actor.controller, ReadingController), actor.actuators
        if raw and actuators.servo is None:
            actuators = dataclasses.replace(actuators, servo=True)
        self._motors = Motors(actuators, data, place, self._encoders.offsets)
        jitter = _whole_steps("jitter", actor.jitter, tick_of(actor), "ticks")
        flawed = jitter or actor.packet_loss
        self._links = [Link(jitter, actor.packet_loss, each) for each in links] if flawed else []
        self.gauges = Gauges(
            data, place, ground=soles, hands=actor.sensors.hand_wrenches, tracked=actor.tracked
        )
        rope = None
        if actor.gantry is not None:
            rope = Rope(actor.gantry, data, place, terrain.height(*actor.pose[:2]))
        self.loads = Loads(data, place, rope, driven_base=actor.driven_base)
        for push in actor.pushes:
            self.loads.add(push, 0.0)
        self.every_step = [soles.apply] if soles else []
        if self._motors.acts_every_step:
            self.every_step.append(self._motors.apply)
        self.falls = None
        if actor.fall and actor.robot.floating and not isinstance(terrain, Void):
            self.falls = FallDetector(actor.fall, terrain, data, place, actor.controller)
        self._sensing = None
        self._instruments = Instruments(actor, data, place, noise) if raw else None
        if actor.sensors.estimated and not raw:
            origin = _origin(actor, terrain)
            self._sensing = Sensing(actor, -model.opt.gravity[2], origin, noise)

        self._states: deque[State] = deque()
        self._orders: deque[tuple[int, Order, Array | None]] = deque()
        self.state: State | None = None
        self.command: Any = None
        self._commanded = np.zeros(len(actor.robot.joint_names))
        self._feels = actor.sensors.foot_wrenches and bool(feet)
        self._recorder = Recorder()
        self._bind()

    def _bind(self) -> None:
        data, place = self._data, self.place
        self._qpos, self._qvel = data.qpos[place.qpos], data.qvel[place.qvel]
        self._recorder.follow(self._sources(data), ending=self._motors.torque)

    def _sources(self, data: mujoco.MjData) -> dict[str, Array]:
        sources = {
            "scene_qpos": data.qpos,
            "qvel": self._qvel,
            "sensors": data.sensordata[self.place.sensors],
            "foot_wrenches": self.gauges.feet.reshape(-1),
            "commanded_torque": self._commanded,
            "push_force": self.loads.push_force,
        }
        if self.gauges.hands is not None:
            sources["hand_wrenches"] = self.gauges.hands.reshape(-1)
        if self.loads.base_wrench is not None:
            sources["base_wrench"] = self.loads.base_wrench
        if self.loads.rope is not None:
            sources["rope_force"] = self.loads.rope.force
        if self._sensing is not None:
            sources |= self._sensing.estimates
        return sources

    def act(self, now: int) -> None:
        """Sample, tick and deliver commands, as far as each is due."""
        if self._sensor_delay:
            self._sample_ahead(now)
        note = None if now % self._period else self._tick(now)
        while self._orders and self._orders[0][0] <= now:
            self._deliver(*self._orders.popleft()[1:])
        if note is not None and self._record_every:
            self._recorder.finish_row()
            if now % self._record_every == 0:
                self._recorder.begin_row((*note, phase_of(self.actor.controller), self._extras()))

    def _sample_ahead(self, now: int) -> None:
        if now == 0:
            # Until the first delayed sample is due, the controller sees the start.
            self._states.extend(
                self._sample(now) for _ in range(0, self._sensor_delay, self._period)
            )
        if (now + self._sensor_delay) % self._period == 0:
            self._states.append(self._sample(now))

    def _sample(self, now: int) -> Any:
        gauges = self.gauges
        feet = gauges.feet.copy() if self._feels else None
        state = State(now * self._timestep, self._qpos.copy(), self._qvel.copy(), feet)
        if self._encoders.flawed:
            self._encoders.distort(state)
        if self._instruments is not None:
            return self._instruments.read(state, self._motors.torque)
        if gauges.hands is not None:
            state.hand_wrenches = gauges.hands.copy()
        if self.actor.tracked is not None:
            state.object_pose, state.object_twist = gauges.object_motion()
        return state if self._sensing is None else self._sensing.measure(state, self._motors.torque)

    def _tick(self, now: int) -> tuple[Any, ...]:
        actor = self.actor
        state = self._states.popleft() if self._sensor_delay else self._sample(now)
        time = now * self._timestep
        if self._links:
            state = self._links[0].carry(state)
        if state is not None and self._instruments is None:
            state.time = time
        if state is not None and self._sensing is not None:
            self._sensing.note(state)
        missed = actor.missed_ticks and now and self._schedule.random() < actor.missed_ticks
        if missed or state is None:
            self._send(now, None)
            return time, math.nan, "missed"
        started = perf_counter()
        command = actor.controller.step(state)
        elapsed = perf_counter() - started
        self.state, self.command = state, command
        order = self._motors.order(command)
        self._commanded[...] = order.torque
        self._send(now, (order, _base_wrench(command) if actor.driven_base else None))
        return time, elapsed, getattr(command, "status", "")

    def _send(self, now: int, packet: tuple[Order, Array | None] | None) -> None:
        if self._links:
            packet = self._links[1].carry(packet)
        if packet is not None and self._command_delay and now:
            self._orders.append((now + self._command_delay, *packet))
        elif packet is not None:
            self._deliver(*packet)

    def _deliver(self, order: Order, base_wrench: Array | None) -> None:
        self._motors.obey(order)
        if self.loads.base_wrench is not None:
            self.loads.base_wrench[:] = 0 if base_wrench is None else base_wrench

    def _extras(self) -> dict[str, Array] | None:
        actor = self.actor
        if not (actor.watch or actor.tracked):
            return None
        extras = {name: np.array(read(), dtype=float) for name, read in actor.watch.items()}
        if actor.tracked:
            extras["object_pose"] = np.asarray(self.gauges.object_motion()[0])
        return extras

    def recording(self, **ending: Any) -> Recording:
        """The run so far. `ending` holds the fields that are the whole simulation's."""
        robot, notes = self.actor.robot, self._recorder.notes
        columns, torque = self._recorder.columns()
        rows, feet = len(notes), len(robot.feet)
        time, tick_time, status, phase, watched = zip(*notes, strict=True) if notes else [()] * 5
        sensors = columns.pop("sensors")
        soles = sensors[:, _scene.FEET :].reshape(rows, feet, _scene.FOOT)
        columns["foot_wrenches"] = columns["foot_wrenches"].reshape(rows, feet, 6)
        if "hand_wrenches" in columns:
            columns["hand_wrenches"] = columns["hand_wrenches"].reshape(rows, len(robot.hands), 6)
        extras = {
            name: columns.pop(name)
            for name in list(columns)
            if name not in Recording.__annotations__
        }
        for name in watched[0] if rows and watched[0] else ():
            extras[name] = np.array([row[name] for row in watched])
        return Recording(
            robot_name=robot.name,
            joint_names=tuple(robot.joint_names),
            mass=float(self._data.model.body_mass[self.place.bodies].sum()),
            dt=(self._record_every or self._period) * self._timestep,
            estimated=self.actor.sensors.estimated,
            torque_limits=robot.torque_limits * self.actor.actuators.strength,
            time=np.array(time, dtype=float),
            tick_time=np.array(tick_time, dtype=float),
            status=np.array([str(each) for each in status], dtype=str),
            phase=np.array(["" if each is None else str(each) for each in phase], dtype=str),
            qpos=columns["scene_qpos"][:, self.place.qpos],
            torque=torque,
            com=sensors[:, _scene.COM],
            com_velocity=sensors[:, _scene.COM_VELOCITY],
            angular_momentum=sensors[:, _scene.ANGULAR_MOMENTUM],
            sole_positions=soles[:, :, _scene.SOLE],
            sole_quaternions=soles[:, :, _scene.SOLE_QUAT],
            extras=extras,
            **columns,  # type: ignore[arg-type]
            **ending,
        )


def _whole_steps(name: str, seconds: float, timestep: float, of: str = "physics steps") -> int:
    steps = round(seconds / timestep)
    if abs(steps * timestep - seconds) > 1e-6 * seconds:
        raise InputError(
            f"{name} ({seconds:g} s) must be a whole number of {of} of {timestep:g} s. "
            "Round it, or give the simulation a timestep that divides it."
        )
    return steps


def _base_wrench(command: Any) -> Array | None:
    if getattr(command, "base_wrench", None) is None:
        return None
    wrench = real_array("base_wrench", command.base_wrench).copy()
    if wrench.shape != (6,):
        raise InputError(f"base_wrench must have shape (6,), not {wrench.shape}")
    if not np.isfinite(wrench).all():
        raise NonFiniteCommand
    return wrench


def _origin(actor: Actor, terrain: Terrain) -> Array:
    """Where the actor is set down: its pose, plus however far its `qpos` is from the stance."""
    x, y, yaw = actor.pose
    shift = 0j
    if actor.qpos is not None and actor.robot.floating:
        shift = complex(*np.subtract(actor.qpos, actor.robot.stance)[:2]) * cmath.rect(1, yaw)
    return np.array([x + shift.real, y + shift.imag, terrain.height(x, y)])


def _set_start(actor: Actor, terrain: Terrain, qpos: Array, qvel: Array) -> None:
    qpos[:] = actor.robot.stance if actor.qpos is None else actor.qpos
    qvel[:] = 0 if actor.qvel is None else actor.qvel
    if actor.robot.floating:
        x, y, yaw = actor.pose
        turn = np.array(euler_quaternion(0.0, 0.0, yaw))
        for vector in (qpos[:3], qvel[:3]):
            mujoco.mju_rotVecQuat(vector, vector.copy(), turn)
        mujoco.mju_mulQuat(qpos[3:7], turn, qpos[3:7].copy())
        qpos[:3] += x, y, terrain.height(x, y)
        if actor.gantry is not None and actor.gantry.hoisted:
            qpos[2] += actor.gantry.height

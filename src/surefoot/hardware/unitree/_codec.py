"""Between Unitree's packets and our readings and commands, in both directions."""

from operator import attrgetter

import numpy as np

from surefoot._arguments import Array
from surefoot._native import core
from surefoot.control import Command
from surefoot.hardware._reading import Reading
from surefoot.hardware.unitree._models import H1, model_of
from surefoot.hardware.unitree._packet import Packet
from surefoot.robot import Robot

_ORDERS = {"tau": "torque", "q": "position", "dq": "velocity", "kp": "stiffness", "kd": "damping"}
_PARTS = attrgetter(*_ORDERS.values())
_ON, _H1_STRONG = 0x01, 0x0A  # motors' modes
_H1_HEAD, _H1_LOW_LEVEL = (0xFE, 0xEF), 0xFF
_IDLE_POSITION, _IDLE_VELOCITY = 2.146e9, 16000.0
_ROOM_TEMPERATURE = 25  # °C


class Codec:
    """Holds the last state and the last command of one robot.

    Attributes:
        remote: (40,) the remote's bytes in the state.
    """

    def __init__(self, robot: Robot) -> None:
        self.model, slots = model_of(robot)
        self._slots = np.array(slots)
        self.state, self.command = Packet(self.model.state), Packet(self.model.command)
        state, orders = self.state.fields, self.command.fields["motor_cmd"]
        motors, imu = state["motor_state"], state["imu_state"]
        self.remote, self._tick = state["wireless_remote"], state["tick"]
        self._joints = [motors[name] for name in ("q", "dq", "tau_est")]
        self._imu = [imu[name] for name in ("gyroscope", "accelerometer", "quaternion")]
        self._orders = [(orders[field], name) for field, name in _ORDERS.items()]
        sensed = [field[slots] for field in self.state.places(self._joints)]
        self._sensed = np.concatenate(sensed + self.state.places(self._imu))
        places = self.command.places([field for field, _ in self._orders])
        self._ordered = np.concatenate([field[slots] for field in places])
        self._order = np.zeros((1, len(self._ordered)), np.float32)
        self._modes = orders["mode"]
        self._modes[slots] = _ON
        self._heat = motors["temperature"]
        self._faults = None if self.model is H1 else motors["motorstate"]
        if self.model is H1:
            self._modes[: H1.motors.index("")] = _H1_STRONG
            orders["q"], orders["dq"] = _IDLE_POSITION, _IDLE_VELOCITY
            self.command.fields["head"] = _H1_HEAD
            self.command.fields["level_flag"] = _H1_LOW_LEVEL

    @property
    def tick(self) -> int:
        """The state's time in ms. The maker's Python simulator leaves it at zero."""
        return self._tick.item()

    @property
    def machine(self) -> int:
        """The state's `mode_machine`, which commands must repeat."""
        return 0 if self.model is H1 else self.state.fields["mode_machine"].item()

    def set_machine(self, machine: int) -> None:
        if self.model is not H1:
            self.state.fields["mode_machine"] = self.command.fields["mode_machine"] = machine

    def take_state(self, wire: bytes) -> bool:
        """Returns whether it is whole. One without a clock may have no CRC either."""
        state = self.state
        if not state.unpack(wire):
            return False
        return state.stated_crc() == state.crc() or not (state.stated_crc() or self.tick)

    def joints(self) -> tuple[Array, Array]:
        """The angles and the speeds in the state last taken, by slot."""
        return self._joints[0].astype(float), self._joints[1].astype(float)

    def reading(self, time: float) -> Reading:
        """Of the state last taken."""
        slots, count = self._slots, len(self._slots)
        sensed = self.state.floats[self._sensed].astype(float)
        heat = self._heat.take(slots, axis=0).astype(float)
        both = self._faults is not None
        return Reading(
            time=time,
            joint_positions=sensed[:count],
            joint_velocities=sensed[count : 2 * count],
            joint_torques=sensed[2 * count : 3 * count],
            gyroscope=sensed[-10:-7],
            accelerometer=sensed[-7:-4],
            quaternion=sensed[-4:],
            temperatures=heat[:, 0] if both else heat,
            winding_temperatures=heat[:, 1] if both else None,
            motor_faults=None if self._faults is None else self._faults[slots].astype(float),
        )

    def pack_command(self, command: Command) -> bytes:
        core.narrow(_PARTS(command), self._order, 0)
        self.command.floats[self._ordered] = self._order[0]
        return self.command.pack()

    def pack_state(self, reading: Reading, tick: int) -> bytes:
        joints = reading.joint_positions, reading.joint_velocities, reading.joint_torques
        for field, values in zip(self._joints, joints, strict=True):
            field[self._slots] = values
        imu = reading.gyroscope, reading.accelerometer, reading.quaternion
        for field, sensed in zip(self._imu, imu, strict=True):
            field[:] = sensed
        self._heat[self._slots], self._tick[...] = _ROOM_TEMPERATURE, tick % 2**32
        return self.state.pack()

    def take_command(self, wire: bytes) -> Command | None:
        """What a robot would run: nothing for a wrong CRC or variant, or a motor that is off."""
        packet = self.command
        if not packet.unpack(wire) or packet.stated_crc() != packet.crc():
            return None
        if self.model is not H1 and packet.fields["mode_machine"] != self.machine:
            return None
        on = self._modes[self._slots] != 0
        parts = {
            name: np.where(on, field[self._slots], 0.0).astype(float)
            for field, name in self._orders
        }
        return Command(**parts)  # type: ignore[arg-type]

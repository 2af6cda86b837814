"""The robot's end of the protocol, for a simulation to stand behind."""

import time

import numpy as np

from surefoot._arguments import unknown_name
from surefoot.control import Command, imu_frame
from surefoot.hardware._reading import Reading, ReadingController
from surefoot.hardware.unitree._codec import Codec
from surefoot.hardware.unitree._models import machine_of
from surefoot.hardware.unitree._motion_service import MotionServer
from surefoot.hardware.unitree._network import COMMANDS, SPELLINGS, STATES, Network, samples, send
from surefoot.hardware.unitree._remote import Remote, packed
from surefoot.robot import Robot

_LONGEST_WAIT = 1.0  # s for a command, in lockstep
_LIMP = 0.01  # s/rad, times the torque limit: the damping before the first command


class StandIn(ReadingController):
    """Publishes each reading, on loopback, and answers with the last command to have come.

    Like a robot, it obeys no command until its motion service is released, and none that has a
    wrong CRC or variant.

    Attributes:
        command: The one that holds.
        obeyed: How many have been taken.
        refused: How many have not.
    """

    def __init__(self, robot: Robot, domain: int | None, spelling: str, lockstep: bool) -> None:
        if spelling not in SPELLINGS:
            raise unknown_name("spelling", spelling, SPELLINGS)
        self._codec = codec = Codec(robot)
        codec.set_machine(machine_of(robot))
        self.imu = imu_frame(robot, *codec.model.imu)
        self.network = network = Network("lo", domain)
        self._reader = network.reader(COMMANDS, codec.model.command, spelling)
        self._writer = network.writer(STATES, codec.model.state, spelling)
        self._service, self._lockstep, self.in_step = (
            MotionServer(network, spelling),
            lockstep,
            False,
        )
        network.watch(self._reader)
        zeros, damping = np.zeros(len(robot.joint_names)), _LIMP * robot.torque_limits
        self.command = Command(
            zeros, position=zeros, velocity=zeros, stiffness=zeros, damping=damping
        )
        self.obeyed = self.refused = 0

    def set_remote(self, remote: Remote) -> None:
        self._codec.remote[:] = list(packed(remote))

    def step(self, reading: Reading) -> Command:
        self._service.answer()
        late = self._obey()
        send(self._writer, self._codec.pack_state(reading, 1 + round(1000 * reading.time)))
        if self._lockstep:
            deadline = time.monotonic() + _LONGEST_WAIT * self.in_step
            while not (heard := self._obey()) and (left := deadline - time.monotonic()) > 0:
                self.network.wait(left)
            self.in_step = heard or (late and not self.in_step)
        return self.command

    def _obey(self) -> bool:
        """Returns whether any command has come."""
        arrived = samples(self._reader)
        for sample in arrived:
            command = None if self._service.running else self._codec.take_command(sample.wire)
            self.command = command or self.command
            self.obeyed, self.refused = self.obeyed + bool(command), self.refused + (not command)
        return bool(arrived)

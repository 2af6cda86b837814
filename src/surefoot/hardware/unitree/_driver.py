"""A supervisor on the other end of a Unitree robot's cable."""

import weakref
from time import monotonic, sleep
from typing import Any, Self

from surefoot._arguments import number
from surefoot.control import Command
from surefoot.errors import InputError, SurefootError
from surefoot.hardware._supervisor import Supervisor, supervisable
from surefoot.hardware.unitree._codec import Codec
from surefoot.hardware.unitree._models import G1, check_variant
from surefoot.hardware.unitree._motion_service import MotionClient
from surefoot.hardware.unitree._network import COMMANDS, STATES, Network, is_loopback, samples
from surefoot.hardware.unitree._remote import Remote, remote_of
from surefoot.hardware.unitree._step_counter import StepCounter
from surefoot.hardware.unitree._watchdog import Watchdog

_POLL = 0.02  # s
_SIMULATOR_ANSWER = 1.0  # s to wait for a motion service that a simulator may not have
_SIMULATOR_STEP = 0.005  # s
_MATCHING = 0.5  # s in which a writer of the same type would have matched
_LISTENING = 0.2  # s for another program's commands
_DUE = 0.75  # of a tick: a state that comes sooner after the last is passed over


class LinkError(SurefootError):
    """The robot was not found, would not be taken over, or has fallen silent."""


class Driver:
    """Connects to a G1, H1 or H1-2, takes it over, and runs a supervised controller on it.

    Taking over makes the robot go limp, so it must hang on a gantry. Use the driver in a `with`
    block: however that ends, the last commands are damping. A thread of its own also damps the
    robot, and the supervisor then trips, if `tick` is not called or does not return in time.

    Args:
        controller: As for `Supervisor`. Its robot must have the maker's joint names.
        interface: The network interface. On "lo", nothing leaves this machine.
        real_robot: Must be true for any other.
        domain: Of DDS. By default 1 on loopback, as the maker's simulator has, and else 0.
        wait: How long to wait for the robot's first state, and for its motion service, in s.
        timeout: How long the robot, or this program, may then be silent, in s.
        **options: For the `Supervisor`. By default, the IMU is where the maker puts it.

    Attributes:
        supervisor: It is damping until its `start` is called.
        spelling: How the other end declares its bytes: "octet" or "uint8".
        corrupt: How many states were dropped for their CRC, size or encoding.

    Raises:
        LinkError: If no robot answers, or another controller keeps hold of it.
    """

    def __init__(
        self,
        controller: Any,
        *,
        interface: str,
        real_robot: bool = False,
        domain: int | None = None,
        wait: float = 10.0,
        timeout: float = 0.1,
        **options: Any,
    ) -> None:
        if not (is_loopback(interface) or real_robot):
            raise InputError(
                f"{interface} is not the loopback interface, so a real robot may be on it. If it "
                "is, and hangs on a gantry, say so with real_robot=True"
            )
        wait, self._timeout = number("wait", wait, above=0), number("timeout", timeout, above=0)
        robot = supervisable(controller, options.get("robot"))
        self._codec = codec = Codec(robot)
        self._network, self.corrupt = Network(interface, domain), 0
        self.spelling, self._reader = self._find_robot(interface, wait)
        check_variant(robot, codec.machine)
        codec.set_machine(codec.machine)
        body, place = codec.model.imu
        if codec.model is G1 and not codec.machine:  # the maker's simulator
            place = (0.0, 0.0, 0.0)
        defaults: Any = {} if "imu" in options else {"imu": body, "imu_position": place}
        if is_loopback(interface) and not codec.tick:
            # The maker's Python simulator, which has no clock, runs its servos once a command.
            defaults["servo_period"] = options.get("dt") or getattr(
                controller, "dt", _SIMULATOR_STEP
            )
        self.supervisor = Supervisor(controller, **defaults | options)
        self._tick, self._time, self._answered = codec.tick, 0.0, -1.0
        self._steps = StepCounter(self.supervisor.dt)
        self._remote = bytes(codec.remote)
        self._take_over(wait, is_loopback(interface))
        writer = self._network.writer(COMMANDS, codec.model.command, self.spelling)
        damping = codec.pack_command(self.supervisor.damping())
        self._watchdog, self._closed = Watchdog(writer, damping, self._timeout), False
        weakref.finalize(self, _close, self._watchdog, self._network)
        self._network.watch(self._reader)
        self._take([each.wire for each in samples(self._reader)])
        self._time = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def time(self) -> float:
        """Of the last state since the first tick's, by the robot's clock, in s."""
        return self._time

    @property
    def remote(self) -> Remote:
        """As of the last tick."""
        return remote_of(self._remote)

    def tick(self) -> Command:
        """Wait for the robot's next state, and answer it.

        Raises:
            LinkError: If none comes within `timeout`. The supervisor has then tripped.
        """
        if self._closed:
            raise InputError("this driver is closed")
        deadline = monotonic() + self._timeout
        while not self._take([each.wire for each in samples(self._reader)]):
            if (left := deadline - monotonic()) <= 0:
                reason = f"the link is lost: no new state came in {self._timeout:g} s"
                self.supervisor.trip(reason)
                self._watchdog.damp()
                raise LinkError(reason)
            self._network.wait(left)
        self._answered, self._remote = self._time, self._codec.remote.tobytes()
        supervisor, watchdog = self.supervisor, self._watchdog
        if watchdog.barked:
            supervisor.trip(f"this program stalled: it sent no command for {self._timeout:g} s")
            watchdog.damp()
            watchdog.barked = False
        command = supervisor.step(self._codec.reading(self._time))
        if supervisor.mode in ("ready", "balancing"):
            watchdog.send(self._codec.pack_command(command))
        else:  # the drives' own damping, whatever the output
            command = supervisor.damping()
            watchdog.damp(self._codec.pack_command(command))
        return command

    def close(self) -> None:
        """Leave the joints damping."""
        self._closed = True
        self.supervisor.stop()
        self._watchdog.close()

    def _take(self, wires: list[bytes]) -> bool:
        """Take in states, the oldest first. Returns whether the last is due an answer."""
        codec, whole = self._codec, False
        for wire in wires:
            whole = codec.take_state(wire)
            if not whole:
                self.corrupt += 1
            elif codec.tick or self._tick:
                self._time += ((codec.tick - self._tick + 2**31) % 2**32 - 2**31) / 1000
                self._tick = codec.tick
            else:
                self._time += self.supervisor.dt * self._steps.since_last(*codec.joints())
        return whole and abs(self._time - self._answered) >= _DUE * self.supervisor.dt

    def _find_robot(self, interface: str, wait: float) -> tuple[str, Any]:
        """The other spelling is tried only for a writer that will not match the first, since
        Cyclone 0.10, as on a robot, can crash on being offered a type with `uint8`."""
        model, network, deadline = self._codec.model, self._network, monotonic() + wait
        spelling, unmatched = "octet", 0.0
        reader = network.reader(STATES, model.state, spelling)
        while monotonic() < deadline:
            if spelling == "octet" and not reader.get_matched_publications():
                unmatched += _POLL * network.has_writer(STATES)
                if unmatched > _MATCHING:
                    spelling, reader = "uint8", network.reader(STATES, model.state, "uint8")
            for sample in samples(reader):
                if self._codec.take_state(sample.wire):
                    return spelling, reader
                self.corrupt += 1
            sleep(_POLL)
        raise LinkError(
            f"no {model.name} was heard on {interface}, DDS domain {self._network.domain}, in "
            f"{wait:g} s" + f": {self.corrupt} states came, all corrupt" * bool(self.corrupt)
        )

    def _take_over(self, wait: float, simulated: bool) -> None:
        others = self._network.reader(COMMANDS, self._codec.model.command, self.spelling)
        service = MotionClient(self._network, self.spelling)
        running = service.running(_SIMULATOR_ANSWER)
        if running is None and (service.exists() or not simulated):
            running = service.running(wait)
        if running is None and (service.exists() or not simulated):
            raise LinkError(
                "the robot's motion service does not answer, so it may still be driving"
            )
        if running and not service.release(wait):
            raise LinkError(f"the robot's motion service would not give up its mode {running!r}")
        samples(others)
        sleep(_LISTENING)
        if samples(others):
            raise LinkError("another program is sending commands to this robot. End it first")


def _close(watchdog: Watchdog, _: Network) -> None:
    """For a driver that is dropped, or open as Python exits. Its network must last until then."""
    watchdog.close()

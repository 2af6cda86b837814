"""Times a whole hardware tick beside PlaCo's: decode, estimate, control, log and encode.

G1 walks in the simulator under a supervisor, with noise and delay, and its states are kept as the
bytes of Unitree's protocol. Those are replayed. DDS's own sending is left out. PlaCo does the slow
reach of `tick.py`, in turns, and each tick keeps its least time over the repeats.
"""

import argparse
import os
import time

import numpy as np
from _placo import Placo
from _tick_cases import FREE, SETTLING, SPEED
from _tick_stack import DT, add_robots_argument, load_robots, record

import surefoot as sf
from surefoot import hardware, sim
from surefoot.hardware.unitree._codec import Codec

TURN = 100  # ticks
TARGET = 1.5  # of PlaCo's tick, at the median


class Ticker(hardware.ReadingController):
    """The driver's tick, from bytes to bytes. As a simulation's controller, it keeps its input."""

    def __init__(self, robot: sf.Robot) -> None:
        self.codec, self.robots_end, self.wires = Codec(robot), Codec(robot), []
        body, place = self.codec.model.imu
        self.supervisor = hardware.Supervisor(sf.Humanoid(robot, DT), imu=body, imu_position=place)
        self.supervisor.controller.set_velocity(forward=SPEED)
        self.supervisor.start()
        self.imu = self.supervisor.imu

    def tick(self, wire: bytes) -> bytes:
        self.codec.take_state(wire)
        command = self.supervisor.step(self.codec.reading(self.codec.tick / 1000))
        return self.codec.pack_command(command)

    def step(self, reading: hardware.Reading) -> sf.Command:
        self.wires.append(self.robots_end.pack_state(reading, 1 + round(1000 * reading.time)))
        self.answer = self.tick(self.wires[-1])
        return self.robots_end.take_command(self.answer)


def compare(robot: sf.Robot, placo: Placo | None, seconds: float, repeats: int) -> bool:
    walked, count = Ticker(robot), round(seconds / DT)
    flaws = {"sensors": sim.Sensors(estimated=True), "actuators": sim.Actuators(delay=0.004)}
    sim.Simulation(robot, walked, record_every=None, **flaws).run(SETTLING + seconds)
    if walked.supervisor.mode != "balancing":
        raise SystemExit(f"{robot.name} did not walk: {walked.supervisor.reason}")
    if placo:
        placo.prepare(robot, record(robot, FREE, seconds))
    ours, theirs = np.full((2, repeats, count), np.nan)
    for repeat in range(repeats):
        ticker = Ticker(robot)
        for wire in walked.wires[:-count]:
            ticker.tick(wire)
        for first in range(0, count, TURN):
            last = min(first + TURN, count)
            for tick in range(first, last):
                start = time.perf_counter()
                answer = ticker.tick(walked.wires[tick - count])
                ours[repeat, tick] = time.perf_counter() - start
            for tick, found in enumerate(placo.ask((first, last)) if placo else (), first):
                theirs[repeat, tick] = np.nan if found is None else found[0]
        if answer != walked.answer:
            raise SystemExit("the replay did not repeat the simulated run")
    own = 1e6 * np.percentile(ours.min(axis=0), [50, 99])
    print(f"{robot.name}, a hardware tick: median {own[0]:.0f} µs, 99% {own[1]:.0f} µs")
    if placo is None:
        return True
    peer = 1e6 * np.nanmedian(theirs.min(axis=0))
    met = own[0] <= TARGET * peer
    verdict = "met" if met else "MISSED"
    print(f"  {own[0] / peer:.2f} of PlaCo's {peer:.0f} µs (target at most {TARGET}): {verdict}")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_robots_argument(parser)
    parser.add_argument("--placo", metavar="PYTHON", help="of an environment that holds PlaCo")
    parser.add_argument("--seconds", type=float, default=4.0, help="of the walk")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    placo, met = Placo(options.placo, weld=False) if options.placo else None, []
    try:
        for robot in load_robots(options.robots):
            try:
                Codec(robot)
            except sf.InputError:
                print(f"{robot.name} is not one of Unitree's robots, so it is left out.")
            else:
                met.append(compare(robot, placo, options.seconds, options.repeats))
    finally:
        if placo:
            placo.close()
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())

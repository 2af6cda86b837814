"""Cheap controllers for the tests of studies, some of which misbehave."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import surefoot as sf


class Stiff:
    """Holds the stance with joint servos at 50 Hz, as a learned policy would."""

    dt = 0.02

    def __init__(self, robot, stiffness=3000.0, dither=0.0):
        self.target = robot.stance[[robot.model.joint(n).qposadr[0] for n in robot.joint_names]]
        self.gains = np.minimum(stiffness, 20 * robot.torque_limits)
        self.dither = dither
        self.status = SimpleNamespace(phase="even", stance=None)

    def step(self, state):
        self.status.phase = "odd" if int(state.time * 10 + 1e-6) % 2 else "even"
        target = self.target + self.dither * np.random.standard_normal(len(self.target))  # noqa: NPY002
        return sf.Command(
            0 * target, position=target, stiffness=self.gains, damping=self.gains / 30
        )

    def set_velocity(self, *, forward, left, turn):
        pass

    def go_limp(self, share):
        self.gains = self.gains * share


class Faulty(Stiff):
    def __init__(self, robot, fault):
        super().__init__(robot)
        self.fault = fault

    def step(self, state):
        if state.time < 0.05:
            return super().step(state)
        return {
            "raise": lambda: 1 / 0,
            "exit": lambda: sys.exit(3),
            "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
            "segfault": lambda: ctypes.string_at(0),
            "hang": lambda: time.sleep(1000),
            "nan": lambda: np.nan * self.target,
            "shape": lambda: np.zeros(2),
            "print": lambda: print("noise") or Stiff.step(self, state),
        }[self.fault]()


def slow(robot, pause=0.05, marks=None):
    """Takes its time without using the processor, and can leave a mark of its process."""
    if marks:
        Path(marks, str(os.getpid())).touch()
    time.sleep(pause)
    return Stiff(robot)


def from_weights(robot):
    from toy_gains import scale

    return Stiff(robot, scale(float(Path(__file__).with_name("weights.txt").read_text())))


def spy(robot, dt, seed):
    """Reports what it was given, as the reason of a crash."""
    raise RuntimeError(f"{dt} {seed} {robot.model.body_mass.sum():.3f}")


def dies_with_children(robot, marks):
    """One is a fork, one is in a session of its own, and one has none of its environment."""
    if not (forked := os.fork()):
        time.sleep(100)
        os._exit(0)
    sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(100)"]
    others = [
        subprocess.Popen(sleeper, **each) for each in ({"start_new_session": True}, {"env": {}})
    ]
    for pid in (forked, *(each.pid for each in others)):
        Path(marks, str(pid)).touch()
    os._exit(7)

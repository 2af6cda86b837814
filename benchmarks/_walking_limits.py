"""A robot's top speed, and the largest pushes that it survives."""

import functools
import math
from collections.abc import Callable

import numpy as np

import surefoot as sf
from surefoot import sim

DIRECTIONS = {"forward": (1, 0), "back": (-1, 0), "left": (0, 1), "right": (0, -1)}
HALVINGS = 6
INSTANTS = 4  # of a push, spread over two steps
RANDOM_PUSHES, KICKS = 60, (0.2, 0.6)  # in sqrt(g z): 0.5 to 1.5 m/s for G1
PUSHED_SPEED = 0.3  # m/s, or for a small robot as much as `walking_speed` gives


def scales(robot: sf.Robot) -> tuple[float, float]:
    """sqrt(g z) in m/s and sqrt(z/g) in s, for a centre of mass at height z."""
    height = sf.control.Kinematics(robot).com[2]
    return math.sqrt(9.81 * height), math.sqrt(height / 9.81)


def walking_speed(robot: sf.Robot) -> float:
    return min(PUSHED_SPEED, 0.12 * scales(robot)[0])


def top_speed(robot: sf.Robot) -> float:
    """The mean over seconds 5 to 10 of a command that is far too fast; NaN after a fall."""
    walker = sf.Humanoid(robot)
    walker.set_velocity(forward=2 * scales(robot)[0])
    run = sim.Simulation(robot, walker).run(10)
    dofs = [robot.model.joint(name).dofadr[0] for name in robot.joint_names]
    if run.failed or (np.abs(run.qvel[:, dofs]) > 1.1 * robot.velocity_limits).any():
        return math.nan
    return float(run.com_velocity[run.time >= 5, 0].mean())


def _largest(survives: Callable[[np.ndarray], bool], direction: str, ceiling: float) -> float:
    low, high = 0.0, ceiling
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        survived = survives(middle * np.array(DIRECTIONS[direction]))
        low, high = (middle, high) if survived else (low, middle)
    return low


def push_walking(robot: sf.Robot, direction: str, instant: int) -> float:
    """The largest impulse in N s after which it is within a third of its speed in 3 s."""
    speed_scale, time_scale = scales(robot)
    survives = functools.partial(_walks_on, robot, (4 + 3.2 * instant / INSTANTS) * time_scale)
    return _largest(survives, direction, 1.2 * robot.mass * speed_scale)


def push_random(robot: sf.Robot, seed: int) -> bool:
    """Whether it walks on after a push from any side, at any instant, of `KICKS` for its size."""
    random, (speed_scale, time_scale) = np.random.default_rng(seed), scales(robot)
    angle, start = random.uniform(-math.pi, math.pi), random.uniform(4, 7.2) * time_scale
    size = np.interp(seed, (0, RANDOM_PUSHES - 1), KICKS) * robot.mass * speed_scale
    return _walks_on(robot, start, size * np.array([math.cos(angle), math.sin(angle)]))


def _walks_on(robot: sf.Robot, start: float, impulse: np.ndarray) -> bool:
    speed, body = walking_speed(robot), sf.Humanoid(robot)
    body.set_velocity(forward=speed)
    pushes = [sim.Push(impulse, start=start)]
    run = sim.Simulation(robot, body, pushes=pushes, record_every=5).run(start + 5)
    last = run.com_velocity[run.time > start + 3, :2]
    return not run.failed and bool(np.linalg.norm(last.mean(axis=0) - (speed, 0)) < speed / 3)


def push_standing(robot: sf.Robot, direction: str) -> float:
    """The largest impulse after which a robot that may step is at rest within 5 s."""

    def survives(impulse: np.ndarray) -> bool:
        walker, pushes = sf.Humanoid(robot), [sim.Push(impulse, start=0.2)]
        simulation = sim.Simulation(robot, walker, pushes=pushes, record_every=10)
        run = simulation.run(5.7)
        last = run.time > 5.2
        moved = np.ptp(run.sole_positions[last], axis=0).max() if last.any() else math.inf
        return moved < 0.002 and np.abs(run.com_velocity[last]).max() < 0.04

    return _largest(survives, direction, 0.8 * robot.mass * scales(robot)[0])


def push_fixed(robot: sf.Robot, direction: str) -> float:
    """The largest impulse after which a `Balancer` comes to rest on feet that moved under 2 cm."""

    def survives(impulse: np.ndarray) -> bool:
        pushes = [sim.Push(impulse, start=0.5)]
        run = sim.Simulation(robot, sf.Balancer(robot), pushes=pushes, record_every=5).run(4)
        moved = np.linalg.norm(run.sole_positions - run.sole_positions[0], axis=2).max()
        return not run.failed and moved < 0.02 and np.linalg.norm(run.com_velocity[-1]) < 0.04

    return _largest(survives, direction, 0.35 * robot.mass * scales(robot)[0])

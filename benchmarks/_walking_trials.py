"""Trials of a walker: tracking, endurance, imperfect sensing and unknown ground."""

import math

import numpy as np

import surefoot as sf
from surefoot import sim
from surefoot.walking import Navigator

GROUNDS = {
    "bumps of ±3 cm": lambda start, seed: sim.Bumps(0.03, seed=seed),
    "10° up": lambda start, seed: sim.Slope(math.radians(10), start=start, length=4),
    "10° down": lambda start, seed: sim.Slope(math.radians(-10), start=start, length=4),
    "5 cm step up": lambda start, seed: sim.Step(0.05, start=start),
    "5 cm step down": lambda start, seed: sim.Step(-0.05, start=start),
    "friction 0.4": lambda start, seed: sim.Flat(friction=0.4),
    "friction 0.2": lambda start, seed: sim.Flat(friction=0.2),
    "15 cm stairs, with a map": lambda start, seed: sim.Stairs(0.15, start=start, landing=0.9),
}
_SPEEDS = {"10° up": (0.5, 1.0), "10° down": (0.5, 1.0), "friction 0.2": (0.5,)}
CROSSINGS = [(ground, speed) for ground in GROUNDS for speed in _SPEEDS.get(ground, (0.3,))]


def speed_error(robot: sf.Robot, speed: float) -> float:
    """The share by which the mean speed over seconds 4 to 10 misses the command."""
    walker = sf.Humanoid(robot)
    walker.set_velocity(forward=speed)
    run = sim.Simulation(robot, walker, record_every=5).run(10)
    return math.inf if run.failed else abs(run.com_velocity[run.time > 4, 0].mean() / speed - 1)


def sideways_drift(robot: sf.Robot, speed: float) -> float:
    """How far from its line the robot stands after 10 m, in m."""
    walker = sf.Humanoid(robot)
    walker.set_velocity(forward=speed)
    simulation = sim.Simulation(robot, walker, record_every=5)
    simulation.run(20 / speed, until=lambda _: simulation.data.qpos[0] > 10)
    walker.set_velocity()
    run = simulation.run(3)
    return math.inf if run.failed else abs(run.sole_positions[-1, :, 1].mean())


def goal_error(robot: sf.Robot, seed: int) -> tuple[float, float]:
    """In m and degrees, for a random pose up to 2 m away in each axis."""
    x, y, heading = np.random.default_rng(seed).uniform(-1, 1, 3) * (2, 2, math.pi)
    navigator = Navigator(sf.Humanoid(robot))
    navigator.go_to(x, y, heading=heading)
    simulation = sim.Simulation(robot, navigator, record_every=5)
    run = simulation.run(40, until=lambda _: navigator.status.journey != "moving")
    turn = math.remainder(run.heading[-1] - heading, math.tau)
    return math.dist(run.sole_positions[-1, :, :2].mean(axis=0), (x, y)), abs(math.degrees(turn))


def standing(robot: sf.Robot) -> tuple[int, float]:
    """The steps taken in 60 s of standing, and the farthest that the centre of mass got, in m."""
    run = sim.Simulation(robot, sf.Humanoid(robot), record_every=5).run(60)
    return len(run.steps), float(np.linalg.norm(run.com[:, :2] - run.com[0, :2], axis=1).max())


def endures(robot: sf.Robot, seed: int, seconds: float = 600) -> bool:
    """Whether it stays up under a new random command every 0.2 to 4 s."""
    random, walker = np.random.default_rng(seed), sf.Humanoid(robot)
    simulation = sim.Simulation(robot, walker, record_every=None)
    while simulation.time < seconds and not simulation.reason:
        forward, left, turn = random.uniform((-0.8, -0.5, -1.0), (1.6, 0.5, 1.0))
        if random.random() < 0.15:
            walker.set_velocity()
        else:
            left, turn = (left, turn) * (random.random(2) < 0.6)
            walker.set_velocity(forward=forward, left=left, turn=turn)
        walker.set_gait(height=random.uniform(0.7, 2.0))
        simulation.run(random.uniform(0.2, 4))
    return not simulation.reason


def walks_on_estimates(robot: sf.Robot, seed: int) -> bool:
    """60 s at 0.5 m/s on an estimated state, 4 ms late, with 15% more mass than the model."""
    walker = sf.Humanoid(robot)
    walker.set_velocity(forward=0.5)
    sensors, plant = sim.Sensors(estimated=True, delay=0.004), sim.Plant(mass=1.15)
    simulation = sim.Simulation(
        robot, walker, sensors=sensors, plant=plant, seed=seed, record_every=50
    )
    run = simulation.run(60)
    return not run.failed and np.linalg.norm(run.com[-1, :2]) > 0.8 * 0.5 * 60


def crosses(robot: sf.Robot, ground: str, speed: float, seed: int) -> bool:
    """The seed moves the start of the ground by up to 0.3 m, and the heading by 6°."""
    start, yaw = np.random.default_rng(seed).uniform((0.3, -0.1), (0.6, 0.1))
    terrain, walker = GROUNDS[ground](start, seed), sf.Humanoid(robot)
    end = start + {sim.Step: 0.8, sim.Stairs: 3.2, sim.Slope: 4.6}.get(type(terrain), 2.0)
    if isinstance(terrain, sim.Stairs):
        walker.set_height_map(terrain.height)
    walker.set_velocity(forward=speed)
    simulation = sim.Simulation(robot, walker, terrain=terrain, pose=(0, 0, yaw), record_every=None)
    simulation.run(3 * end / speed, until=lambda _: simulation.data.qpos[0] > end)
    return simulation.outcome is sim.Outcome.STOPPED


def leans(robot: sf.Robot, seed: int) -> bool:
    """Whether it keeps its speed and line under a force on the torso that starts at once."""
    body, start = sf.Humanoid(robot), 1 + 0.22 * seed
    body.set_velocity(forward=0.3)
    push = sim.Push((0, 0.092 * 9.81 * robot.mass * 8), start=start, duration=8)
    run = sim.Simulation(robot, body, pushes=[push], record_every=5).run(start + 8)
    last = run.com_velocity[run.time > start + 4, :2]
    return not run.failed and bool(np.linalg.norm(last.mean(axis=0) - (0.3, 0)) < 0.1)

"""The stack that the benchmarks time, and runs of it in the simulator to replay."""

import argparse
import json
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import surefoot as sf
from surefoot.control import Kinematics
from surefoot.sim import Simulation

DT = 0.002  # s
REGIMES = ("no limit active", "limits active")
# A fresh controller, and the call that gives it one tick's orders.
Made = tuple[Any, Callable[[np.ndarray, np.ndarray], None]]


def add_robots_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "robots",
        nargs="*",
        metavar="ROBOT",
        help="files or built-in names; by default G1 and TALOS from the folder that "
        "SUREFOOT_TEST_ROBOTS names, or else the built-in humanoid",
    )


def load_robots(given: list[str]) -> list[sf.Robot]:
    if not given and (folder := os.environ.get("SUREFOOT_TEST_ROBOTS")):
        index = json.loads(Path(folder, "index.json").read_text())
        paths = [next(row["path"] for row in index if row["name"] == n) for n in ("g1", "talos")]
        given = [str(Path(folder, path)) for path in paths]
    with warnings.catch_warnings(action="ignore"):
        return [sf.robot.resolve(text) for text in given or ["humanoid"]]


def build(robot: sf.Robot) -> tuple[sf.Controller, list[sf.PositionTask]]:
    """Two soles, torque and joint limits, centre of mass, torso, two hands and posture."""
    hands = [sf.PositionTask(hand, max_speed=np.inf) for hand in robot.hands]
    limits = [sf.TorqueLimits(), sf.JointLimits()]
    posture = sf.PostureTask(max_speed=np.inf)
    levels = [*limits, sf.ComTask(), sf.OrientationTask(robot.torso), hands, posture]
    return sf.Controller(robot, contacts=robot.feet, levels=levels, dt=DT), hands


def controller(robot: sf.Robot) -> Made:
    control, (left, right) = build(robot)

    def order(one: np.ndarray, other: np.ndarray) -> None:
        left.target, right.target = one, other

    return control, order


def kept(state: sf.State) -> sf.State:
    """A copy of a simulation's state, force sensors included."""
    return sf.State(state.time, state.qpos.copy(), state.qvel.copy(), state.foot_wrenches.copy())


@dataclass(frozen=True)
class Run:
    """The states that the stack led to, and the hands' targets (ticks, hands, 3) in each."""

    states: list[sf.State]
    targets: np.ndarray
    commands: list[sf.Command]
    lead: float  # m: the furthest that a target was put from its hand


def record(
    robot: sf.Robot,
    regime: str,
    seconds: float,
    *,
    make: Callable[[sf.Robot], Made] = controller,
    quick: bool = True,
) -> Run:
    """The hands circle 3 cm at 0.5 Hz, or chase a circle of 1.2 CoM heights at 2 Hz.

    Hands that keep to a speed of their own are not `quick`. Their circle takes 4 s, or they would
    stay near its middle and meet no limit.

    If the chase throws the robot over, the hands get targets on the way to the circle instead.
    """
    stance = Kinematics(robot)
    radius, hertz = (
        (0.03, 0.5) if regime == REGIMES[0] else (1.2 * stance.com[2], 2.0 if quick else 0.25)
    )
    angle = 2 * np.pi * hertz * DT * np.arange(round(seconds / DT))
    circle = radius * np.stack([np.sin(angle), 0 * angle, 1 - np.cos(angle)], axis=1)
    goals = circle[:, None] + [stance.position(hand) for hand in robot.hands]
    for lead in (np.inf, 0.8, 0.4, 0.2):
        if run := _chase(robot, make(robot), goals, lead):
            return run
    raise SystemExit(f"{robot.name} fell with {regime}")


def _chase(robot: sf.Robot, made: Made, goals: np.ndarray, lead: float) -> Run | None:
    control, order = made
    simulation = Simulation(robot, control, record_every=None)
    sites = [simulation.data.site(hand.site) for hand in robot.hands]
    states, targets, commands = [], goals.copy(), []
    for points in targets:
        for site, point in zip(sites, points, strict=True):
            away = point - site.xpos
            point -= away * max(0, 1 - lead / max(np.linalg.norm(away), 1e-9))
        order(*points)
        if not simulation.step():
            return None
        states.append(kept(simulation.state))
        commands.append(simulation.command)
    return Run(states, targets, commands, lead)

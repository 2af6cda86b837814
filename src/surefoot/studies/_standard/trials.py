"""The standard set of trials. Each part is one or more ordinary studies."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from surefoot._arguments import unknown_name
from surefoot.errors import InputError
from surefoot.policies import names_policy
from surefoot.robot import Robot
from surefoot.sim import ground_scale
from surefoot.studies._spec.controllers import BUILT_IN
from surefoot.studies._spec.study import Study

PARTS = ("tracking", "speed", "pushes", "grounds", "delay", "model", "energy")
Tables = dict[str, Any]
_HEADWAY = 0.5  # the share of the commanded distance below which a robot counts as stuck


def standard_studies(
    robot: Robot,
    controllers: Sequence[str],
    *,
    parts: Iterable[str] = PARTS,
    repeats: int = 2,
    seed: int = 0,
    estimated: bool = False,
) -> dict[str, Study]:
    """By name, which is that of its part, or starts with it and a hyphen.

    Args:
        robot: The robot. Speeds and grounds shrink for a small one.
        controllers: Each as a study names it, with `LABEL=` before it if it is to have one.
        parts: Which of `PARTS` to run.
        repeats: Of each condition. Every random draw is made in proportion.
        seed: The studies' seed.
        estimated: Whether controllers get noisy sensors and the state estimator.
    """
    parts = list(parts)
    for part in (part for part in parts if part not in PARTS):
        raise unknown_name("part", part, PARTS)
    if not controllers:
        raise InputError("name at least one controller")
    shared = {
        "controller": [_contender(each) for each in controllers],
        "seed": seed,
        "traces": "failures",
        "sensors": {"estimated": estimated},
    }
    return {
        name: Study({"name": name} | shared | tables, robot=robot)
        for name, tables in _definitions(robot, repeats).items()
        if name.partition("-")[0] in parts
    }


def _contender(text: str) -> Tables:
    label, _, use = ("", "", text) if Path(text).exists() else text.rpartition("=")
    if use in BUILT_IN or not names_policy(use):
        return {"use": use, "label": label}
    # A policy is judged by what it can do, not by the range of commands that its file states.
    short = "/".join(Path(use).parts[-2:]) if Path(use).suffix else Path(use).absolute().name
    return {"use": use, "label": label or short, "options": {"limit_commands": False}}


def _definitions(robot: Robot, repeats: int) -> dict[str, Tables]:
    size, mass = ground_scale(robot), robot.mass

    def speeds(*values: float) -> list[float]:
        return [round(each * math.sqrt(size), 2) for each in values]

    def lengths(*values: float) -> list[float]:
        return [round(each * size, 3) for each in values]

    def uniform(low: float, high: float) -> Tables:
        return {"uniform": [float(f"{low:.3g}"), float(f"{high:.3g}")]}

    def walking(seconds: float, **tables: Any) -> Tables:
        """A success is upright at the end, and has made headway."""
        (speed,) = speeds(0.5)
        stuck = {"name": "stuck", "measure": "distance_m", "below": _HEADWAY * speed * seconds}
        outcomes = {"must_settle": False, "end": [stuck]}
        return {"seconds": seconds, "command": {"forward": speed}, "outcomes": outcomes, **tables}

    steady = {"seconds": 8, "repeats": repeats}
    steady |= {"outcomes": {"must_settle": False, "walk_average": 2.0}}  # type: ignore[dict-item]
    ahead, draws = uniform(*lengths(0.5, 1.0)), 2 * repeats
    commands = {"forward": speeds(0, -0.3, 0.1, 0.5, 1), "left": speeds(0, 0.3), "turn": [0, 0.5]}
    return {
        "tracking": {**steady, "sweep": "one_at_a_time", "command": commands},
        "speed": {**steady, "command": {"forward": speeds(0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5)}},
        "pushes": {
            "seconds": 6,
            "samples": 20 * repeats,
            "command": {"forward": speeds(0.3)[0]},
            "outcomes": {"must_settle": False},
            "push": {
                "impulse": uniform(*(mass * each for each in speeds(0.5, 1.5))),
                "direction_deg": uniform(0, 360),
                "start": uniform(1.5, 2.5),
            },
        },
        "grounds-friction": walking(6, repeats=draws, ground={"friction": [0.2, 0.4]}),
        "grounds-bumps": walking(
            6, repeats=draws, ground={"terrain": "bumps", "height": lengths(0.02, 0.04)}
        ),
        "grounds-slope": walking(
            6, samples=draws, ground={"terrain": "slope", "angle_deg": [-10, 10], "distance": ahead}
        ),
        "grounds-step": walking(
            6,
            samples=draws,
            ground={"terrain": "step", "height": lengths(-0.05, 0.05), "distance": ahead},
        ),
        "delay": walking(
            6, repeats=repeats, actuators={"delay": [0.01, 0.02, 0.03, 0.04, 0.06, 0.08]}
        ),
        "model": walking(
            6,
            samples=10 * repeats,
            plant={"mass": uniform(0.85, 1.15), "scatter": 0.2, "payload": uniform(0, 0.2 * mass)},
            actuators={"strength": uniform(0.8, 1.1), "friction": uniform(0, 0.03 * mass * size)},
        ),
        "energy": {**steady, "command": {"forward": speeds(0.5, 1)}},
    }

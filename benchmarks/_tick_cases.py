"""What `tick.py` times: each behaviour as a user calls it, and a simulated run of it to replay."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from _tick_stack import DT, REGIMES, Made, Run, controller, kept, record

import surefoot as sf
from surefoot.sim import Simulation

SPEED = 0.5  # m/s
SETTLING = 2.0  # s of a walk that are left out, in which it gets up to speed


@dataclass(frozen=True)
class Case:
    name: str
    make: Callable[[sf.Robot], Made]
    regime: str | None  # of the hands' targets; `None` for a walk
    target: float  # times faster than PlaCo, at the median


def _reaching(body: Any) -> Made:
    return body, lambda one, other: body.reach(left=one, right=other)


def _balancer(robot: sf.Robot) -> Made:
    return _reaching(sf.Balancer(robot, DT))


def _planted(robot: sf.Robot, avoiding: bool = True) -> Made:
    body = sf.Humanoid(robot, DT, avoid_self_collision=avoiding)
    body.plant_feet()
    return _reaching(body)


def _unguarded(robot: sf.Robot) -> sf.Humanoid:
    return sf.Humanoid(robot, DT, avoid_self_collision=False)


def _walking(body: Any) -> Made:
    return body, lambda *_: body.set_velocity(forward=SPEED)


FREE, LIMITED = REGIMES
# A `Humanoid` avoids self-collision by default, which PlaCo is not asked to do.
CASES = [
    Case("Humanoid", lambda robot: _walking(sf.Humanoid(robot, DT)), None, 1.5),
    Case("Walker", lambda robot: _walking(sf.Walker(robot, DT)), None, 2.0),
    Case("Balancer", _balancer, FREE, 2.0),
    Case("planted Humanoid", _planted, FREE, 1.5),
    Case("Balancer", _balancer, LIMITED, 1.5),
    Case("planted Humanoid", _planted, LIMITED, 1.5),
    Case("Controller", controller, FREE, 2.5),
    Case("Controller", controller, LIMITED, 1.5),
    Case("Humanoid without avoidance", lambda robot: _walking(_unguarded(robot)), None, 2.0),
    Case("planted Humanoid without avoidance", lambda robot: _planted(robot, False), FREE, 2.0),
]


def runs_of(case: Case, robot: sf.Robot, seconds: float) -> tuple[Run, Run]:
    """The run that the case replays, and the one that PlaCo does.

    They are the same, but for a walk. PlaCo's tick is then that of the slow reach, with no gait to
    plan and no contact to change.
    """
    if case.regime is not None:
        run = record(robot, case.regime, seconds, make=case.make, quick=case.make is controller)
        return run, run
    body, order = case.make(robot)
    simulation, states, commands = Simulation(robot, body, record_every=None), [], []
    for _ in range(round((SETTLING + seconds) / DT)):
        order(np.zeros(3), np.zeros(3))
        if not simulation.step():
            raise SystemExit(f"{robot.name} fell as a walking {case.name}")
        states.append(kept(simulation.state))
        commands.append(simulation.command)
    return Run(states, np.zeros((len(states), 2, 3)), commands, np.inf), record(
        robot, FREE, seconds
    )

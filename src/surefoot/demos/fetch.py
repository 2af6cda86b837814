"""Fetch a box from the floor and put it on a table, without being told its mass.

The seed chooses the box's mass, size and place. The robot is told where the box and the table are,
and how large the box is. It feels the rest through its joint torques.
"""

import functools
import math
from dataclasses import dataclass

import mujoco
import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.demos import Result, Verdict, _props
from surefoot.manipulation import Porter, measure_arm

MASSES = (1.0, 3.0)  # kg, for a robot of 30 kg or more
SIZE = np.array([0.19, 0.25, 0.33])  # in heights of the shoulder, as are the places
TABLE, TABLE_SIDE = np.array([0.9, 1.5, 0.55]), 0.5
FACING = math.pi / 2  # the table


@dataclass(frozen=True)
class Errand:
    """In SI units. The box goes to `spot`, near the edge of the table whose middle is `table`."""

    mass: float
    size: np.ndarray
    start: np.ndarray
    heading: float
    table: np.ndarray
    side: float
    spot: np.ndarray


def draw(robot: sf.Robot, seed: int) -> Errand:
    random, scale = np.random.default_rng(seed), measure_arm(robot).shoulder[2]
    mass = random.uniform(*MASSES) * min(robot.mass / 30, 1)
    size = scale * SIZE * random.uniform(0.9, 1.1, 3)
    start = np.r_[scale * random.uniform((0.9, -0.3), (1.2, 0.3)), size[2] / 2]
    table, side = scale * TABLE, scale * TABLE_SIDE
    spot = table - (0, side / 2 - 0.6 * size[0], 0)
    return Errand(mass, size, start, random.uniform(-0.4, 0.4), table, side, spot)


def furnish(spec: mujoco.MjSpec, robot: sf.Robot, errand: Errand) -> None:
    _props.add_box(spec, errand.start, errand.size, errand.mass, errand.heading)
    _props.add_table(spec, errand.table, errand.side)
    _props.add_pads(spec, robot, measure_arm(robot).middle)


def run(robot: sf.Robot | None = None, seed: int = 0) -> Result:
    robot = robot or sf.Robot.builtin()
    errand = draw(robot, seed)
    porter = Porter(sf.Humanoid(robot, dt=0.004))
    porter.set_obstacles([(*errand.table[:2], errand.side / math.sqrt(2))])
    porter.pick_up(errand.start, errand.size, heading=errand.heading)
    porter.put_down(errand.spot, heading=FACING)
    simulation = sim.Simulation(
        robot,
        porter,
        scenery=functools.partial(furnish, robot=robot, errand=errand),
        timestep=0.002,
    )
    stages: dict[str, float] = {}
    felt = []

    def note(time: float) -> None:
        stages.setdefault(porter.stage, time)
        if round(time / simulation.dt) % 10 == 0:
            weight = -sum(force[2] for force in porter.status.hand_forces)
            felt.append((time, simulation.data.body("box").xpos[2], weight))

    simulation.run(60, script=note, until=lambda _: not porter.busy)

    verdict = Verdict(
        "The box ends upright on the table where it was to go, and the robot has felt its mass.",
        physics=[_props.PHYSICS],
    )
    recording, box = verdict.record("The robot", simulation), simulation.data.body("box")
    figures = {
        "mass_kg": errand.mass,
        "felt_mass_kg": porter.mass,
        "miss_m": math.dist(box.xpos, errand.spot + errand.size * (0, 0, 0.5)),
        "time_s": simulation.time,
    }
    page = views.Page(
        "Fetching a box",
        summary=f"The robot {robot.name} squats for a box of {errand.mass:.2f} kg, carries it to a "
        f"table {errand.table[2]:.2f} m high, and puts it down. Only the friction of its palms, "
        f"with a coefficient of {_props.FRICTION}, holds the box. It never sees the box.",
        tags=["simulation", "true state"],
    )
    if porter.reason:
        page.note(f"It gave up: {porter.reason}.", tone="bad")
    with page.plot("The box, stage by stage", rows=2, height=5, sharex=True) as axes:
        time, height, weight = np.transpose(felt)
        axes[0].plot(time, height)
        axes[1].plot(time, weight, label="felt")
        axes[1].axhline(9.81 * errand.mass, color="0.4", linestyle="--", label="true")
        axes[0].set(ylabel="height (m)")
        axes[1].set(ylabel="weight (N)", xlabel="time (s)")
        axes[1].legend()
        for stage in ("reaching", "lifting", "carrying", "placing", "leaving"):
            if stage in stages:
                axes[0].axvline(stages[stage], color="0.8")
                axes[0].annotate(
                    stage, (stages[stage], 0.03), xycoords=("data", "axes fraction"), rotation=90
                )
    verdict.holds("It finished", porter.stage == "idle" and not porter.busy)
    verdict.at_most(
        "The box from its spot", figures["miss_m"], 0.04 * errand.side / TABLE_SIDE, "m"
    )
    verdict.at_most("Its tilt", math.degrees(math.acos(min(box.xmat[8], 1))), 2, "°")
    verdict.at_most("Error of the felt mass", abs(porter.mass / errand.mass - 1), 0.1, "share")
    return Result(page, figures, recording=recording, verdict=verdict)

"""Cross stepping stones of uneven height, landing on each one's middle.

The footholds become a path for the 3D capture point, with continuous double support.
"""

from dataclasses import dataclass

import mujoco
import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.control import Kinematics
from surefoot.demos import Result, Verdict
from surefoot.walking import Foothold, FootstepWalker

# For a centre of mass 0.9 m high: each stone's x, how far it is off the foot's line, and its top.
STONES = [
    (0.32, 0.00, 0.04),
    (0.60, -0.03, 0.09),
    (0.95, 0.04, 0.05),
    (1.22, 0.00, 0.12),
    (1.56, 0.02, 0.17),
    (1.90, -0.05, 0.11),
    (2.20, 0.00, 0.14),
    (2.52, -0.02, 0.07),
    (2.82, 0.01, 0.03),
    (2.82, -0.01, 0.03),
]
TOLERANCE = 0.02  # m, likewise


@dataclass(frozen=True)
class Stones(sim.Terrain):
    """Blocks on a floor: `tops` are the middles of their tops, `half` their half sides."""

    tops: tuple[tuple[float, ...], ...]
    half: tuple[float, float]

    def height(self, x: float, y: float) -> float:
        X, Y = self.half
        return max((z for a, b, z in self.tops if abs(x - a) <= X and abs(y - b) <= Y), default=0)

    def build(self, spec: mujoco.MjSpec, body: mujoco.MjsBody) -> None:
        sim.Flat().build(spec, body)
        for x, y, z in self.tops:
            box, tint = mujoco.mjtGeom.mjGEOM_BOX, [0.75, 0.68, 0.58, 1]
            body.add_geom(type=box, size=[*self.half, z / 2], pos=[x, y, z / 2], rgba=tint)


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    walker, stance = FootstepWalker(robot, 0.004), Kinematics(robot)
    scale = stance.com[2] / 0.9
    tops, tolerance = scale * np.array(STONES), scale * TOLERANCE
    tops[:, 1] += [stance.position(robot.feet[i % 2])[1] for i in range(len(tops))]
    X, Y = np.abs(robot.feet[0].polygon).max(axis=0) + tolerance
    tops[:, 0] += max(2 * X - tops[0, 0], 0)  # clear of long feet
    walker.walk(Foothold(("left", "right")[i % 2], top) for i, top in enumerate(tops))
    stones = Stones(tuple(map(tuple, tops)), (X, Y))
    simulation = sim.Simulation(robot, walker, terrain=stones, timestep=0.002)
    simulation.run(20, until=lambda _: walker.status.phase == "standing")
    simulation.run(0.5)
    verdict = Verdict("Every sole lands wholly on its stone.")
    recording = verdict.record("The robot", simulation)

    # A foot is measured once it has the weight: at the next lift-off, or else at the end.
    lifts = np.flatnonzero(np.diff((recording.phase == "swing").astype(int)) > 0)
    landed = np.array(
        [recording.sole_positions[at, i % 2] for i, at in enumerate([*lifts[1:], -1])]
    )
    misses = np.linalg.norm(landed - tops[: len(landed)], axis=1)
    page = views.Page(
        "Stepping stones",
        summary=f"The robot {robot.name} is to cross {len(tops)} stones, each "
        f"{100 * tolerance:.1f} cm larger than its sole all round. It is told where they are.",
        tags=["simulation", "true state"],
    )
    with page.plot("From above and from the side", rows=2, height=5, sharex=True) as (above, side):
        for x, y, z in tops:
            above.fill_between([x - X, x + X], y - Y, y + Y, color="0.85")
            side.fill_between([x - X, x + X], 0, z, color="0.5", alpha=0.3)
        above.plot(*recording.zmp.T[:2], linewidth=0.8, label="centre of pressure")
        above.plot(*recording.com.T[:2], label="centre of mass")
        for foot, name in enumerate(("left sole", "right sole")):
            side.plot(*recording.sole_positions[:, foot, ::2].T, label=name)
        above.set(ylabel="y (m)")
        side.set(xlabel="x (m)", ylabel="z (m)")
        above.legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
        side.legend()
    rows = [[i + 1, 100 * tops[i, 2], 1000 * miss] for i, miss in enumerate(misses)]
    page.table(["Stone", "Height (cm)", "Miss (mm)"], rows)
    figures = {"landings": len(misses), "worst_miss_m": float(misses.max()), "fell": recording.fell}
    verdict.at_least("Landings", len(misses), len(tops))
    verdict.at_most("The worst, from its stone's middle", misses, tolerance, "m")
    return Result(page, figures, recording=recording, verdict=verdict)

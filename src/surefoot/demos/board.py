"""The robot balances on a rocking board that it is not told about.

The board pitches and rolls on a sprung pivot, whose rest angle is moved to rock it.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.demos import Result, Verdict
from surefoot.mechanics import rigid_body

TILT, SWING = np.radians(6), 1.25  # about how far it rocks each way, and the seconds for each
SPRING = 4.0  # the pivot's stiffness, as a multiple of the robot's own toppling stiffness m g z


@dataclass(frozen=True)
class Pit(sim.Terrain):
    """A floor `depth` below the board. The robot starts, and its fall is judged, from the board."""

    depth: float

    def height(self, x: float, y: float) -> float:
        return 0.0

    def build(self, spec: mujoco.MjSpec, body: mujoco.MjsBody) -> None:
        sim.Flat().build(spec, body)
        body.geoms[-1].pos[2] = -self.depth


def add_board(spec: mujoco.MjSpec, robot: sf.Robot, height: float) -> None:
    box, stiffness = mujoco.mjtGeom.mjGEOM_BOX, SPRING * robot.mass * 9.81 * height
    board = spec.worldbody.add_body(name="board", pos=[0, 0, -0.02 * height])
    for name, axis in (("roll", [1, 0, 0]), ("pitch", [0, 1, 0])):
        joint = board.add_joint(name=name, axis=axis)
        joint.stiffness[0], joint.damping[0] = stiffness, 0.05 * stiffness
    board.add_geom(
        type=box,
        size=height * np.array([0.4, 0.5, 0.02]),
        mass=0.15 * robot.mass,
        rgba=[0.72, 0.5, 0.28, 1],
        contype=1,
        conaffinity=1,
    )
    for_show = {"contype": 0, "conaffinity": 0, "rgba": [0.55, 0.6, 0.66, 1]}
    stand = spec.worldbody.add_body()
    stand.add_geom(size=[0.06 * height, 0, 0], pos=[0, 0, -0.09 * height], **for_show)


def rock(robot: sf.Robot, stabiliser: str, swings: int) -> sim.Simulation:
    stance = rigid_body.evaluate(robot.model, robot.stance)
    height = rigid_body.center_of_mass(robot.model, stance)[2]
    upright = rigid_body.pose(robot.model, stance, robot.torso)[1]

    def drive(time: float) -> None:
        """Move the springs' rest angles: forwards, back, then to each side."""
        swing, phase = divmod(max(time - 0.3, 0) / SWING, 1)
        angle = TILT * np.sin(np.pi * phase) ** 2 * (-1) ** swing * (swing < swings)
        for name, moving in (("pitch", swing % 4 < 2), ("roll", swing % 4 >= 2)):
            simulation.model.qpos_spring[simulation.model.joint(name).qposadr] = angle * moving

    def torso_tilt() -> np.ndarray:
        axes = simulation.data.body(robot.torso).xmat.reshape(3, 3)
        return rigid_body.rotation_error(axes, upright)[:2]

    def board_tilt() -> list[float]:
        return [simulation.data.joint(name).qpos[0] for name in ("roll", "pitch")]

    def soles_on_board() -> np.ndarray:
        board = simulation.data.body("board")
        soles = np.array([simulation.data.site(foot.site).xpos for foot in robot.feet])
        return (soles - board.xpos) @ board.xmat.reshape(3, 3)

    simulation: sim.Simulation = sim.Simulation(
        robot,
        sf.Balancer(robot, dt=0.004, stabiliser=stabiliser),
        terrain=Pit(0.15 * height),
        scenery=functools.partial(add_board, robot=robot, height=height),
        watch={"board": board_tilt, "torso": torso_tilt, "soles": soles_on_board},
        record_every=5,
    )
    simulation.run(1.0 + SWING * swings, script=drive)
    return simulation


def run(
    robot: sf.Robot | None = None,
    stabilisers: Sequence[str] = ("passive", "cmp", "relative-momentum"),
    swings: int = 4,
) -> Result:
    robot = robot or sf.Robot.builtin()
    verdict = Verdict(
        "Under each stabiliser the feet stay put on the board, and the torso tilts less than it.",
        physics=["The board is rocked by moving its springs' rest angles."],
    )
    recordings = {name: verdict.record(name, rock(robot, name, swings)) for name in stabilisers}
    page = views.Page(
        "A rocking board",
        summary=f"{robot.name} is told nothing of the board. Its ankles must give with the soles "
        "while the CoM stays over the feet.",
        tags=["simulation", "true state"],
    )
    with page.plot("Tilt of the board and of the torso.", columns=2, sharey=True) as panels:
        for axis, axes in zip((1, 0), panels, strict=True):
            first = recordings[stabilisers[0]]
            board = np.degrees(first.extras["board"][:, axis])
            axes.plot(first.time, board, color=views.COLORS["grey"], linewidth=3, label="board")
            for name, each in recordings.items():
                axes.plot(
                    each.time, np.degrees(each.extras["torso"][:, axis]), label=f"torso, {name}"
                )
            axes.set(title=("Roll", "Pitch")[axis], xlabel="time (s)")
        panels[0].set_ylabel("degrees")
        panels[1].legend()
    figures = {
        name: {
            "fell": each.failed,
            "board_tilt_deg": float(np.degrees(np.abs(each.extras["board"]).max())),
            "torso_tilt_deg": float(np.degrees(np.abs(each.extras["torso"]).max())),
            "com_sway_m": float(np.abs(each.com - each.com[0])[:, :2].max()),
        }
        for name, each in recordings.items()
    }
    page.table(
        ["Stabiliser", "Fell", "Board's tilt (°)", "Torso's tilt (°)", "CoM's sway (m)"],
        [[name, *row.values()] for name, row in figures.items()],
    )
    standing = {name: row["torso_tilt_deg"] for name, row in figures.items() if not row["fell"]}
    if len(standing) > 1:
        page.text(f"The torso was steadiest under {min(standing, key=standing.__getitem__)}.")
    for name, row in figures.items():
        soles, tilt = recordings[name].extras["soles"], row["board_tilt_deg"]
        verdict.at_least(f"{name}: the board's tilt", tilt, np.degrees(TILT) / 2, "°")
        verdict.at_most(
            f"{name}: the torso's, over it", row["torso_tilt_deg"] / tilt, 0.75, "share"
        )
        verdict.at_most(
            f"{name}: the soles' slip", np.linalg.norm(soles - soles[0], axis=2), 0.01, "m"
        )
    return Result(page, figures, recording=recordings[stabilisers[0]], verdict=verdict)

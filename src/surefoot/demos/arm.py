"""A fixed-base arm follows a path, and goes round an obstacle on it.

The path leads straight through a ball. Avoidance ranks above the path, so the hand leaves the path
only as far as it must.
"""

import tempfile
from pathlib import Path

import mujoco
import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.control import Kinematics
from surefoot.demos import Result, Verdict

SECONDS = 5.0  # along the path
MARGIN, RADIUS = 0.02, 0.06  # m
ARM = """
<mujoco model="arm"><compiler angle="radian"/>
  <default>
    <geom type="capsule" rgba="0.93 0.93 0.91 1"/>
    <joint range="-2.8 2.8" armature="0.02" actuatorfrcrange="-60 60"/>
  </default>
  <worldbody><body name="base"><geom type="cylinder" size="0.09 0.03" pos="0 0 0.03"/>
    <body name="turret" pos="0 0 0.3"><joint name="turn" axis="0 0 1"/>
      <geom fromto="0 0 -0.17 0 0 0" size="0.055" rgba="0.16 0.18 0.22 1"/>
      <body name="upper_arm"><joint name="shoulder" axis="0 1 0"/>
        <geom fromto="0 0 0 0.15 0 0.37" size="0.04"/>
        <body name="forearm" pos="0.15 0 0.37"><joint name="elbow" axis="0 1 0"/>
          <geom fromto="0 0 0 0.35 0 -0.08" size="0.033"/>
          <body name="wrist" pos="0.35 0 -0.08"><joint name="twist" axis="0.35 0 -0.08"/>
            <geom type="sphere" size="0.036" rgba="0.16 0.18 0.22 1"/>
            <body name="hand"><joint name="wrist" axis="0 1 0"/>
              <geom fromto="0 0 -0.03 0 0 -0.2" size="0.02" rgba="0.95 0.45 0.13 1"/>
  </body></body></body></body></body></body></worldbody>
</mujoco>
"""


def own_arm() -> sf.Robot:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "arm.xml").write_text(ARM)
        return sf.Robot.load(Path(folder, "arm.xml"))


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or own_arm()
    if robot.floating or not robot.hands:
        raise sf.InputError(f"this demo needs an arm on a fixed base, and {robot.name} is not one")
    hand = robot.hands[0]
    start = Kinematics(robot).position(hand)
    way = np.cross((0, 0, 1), start) * 0.6 / np.linalg.norm(start[:2]) - (*start[:2] * 0.3, 0)
    centre = start + way / 2 - (0, 0, 0.8 * RADIUS)
    avoidance = sf.ObstacleAvoidance(sf.Shape.sphere(centre, RADIUS, name="ball"), margin=MARGIN)
    task = sf.PositionTask(hand, name="path")
    levels = [sf.TorqueLimits(), sf.JointLimits(), avoidance, task, sf.PostureTask()]

    def follow(time: float) -> None:
        phase = np.pi * min(time / SECONDS, 1)
        task.target = start + way * (1 - np.cos(phase)) / 2
        task.velocity = way * np.pi / SECONDS * np.sin(phase) / 2

    def add_ball(spec: mujoco.MjSpec) -> None:
        spec.worldbody.add_geom(
            name="ball", size=[RADIUS, 0, 0], pos=centre, rgba=[0.8, 0.2, 0.2, 1]
        )

    def clearance() -> float:
        model, ball = simulation.model, simulation.model.geom("ball").id
        moving = np.flatnonzero(model.body_weldid[model.geom_bodyid])
        return min(mujoco.mj_geomDistance(model, simulation.data, g, ball, 1, None) for g in moving)

    watch: dict = {
        "clearance": clearance,
        "hand": lambda: simulation.data.site(hand.site).xpos.copy(),
        "target": lambda: task.target,
    }
    control = sf.Controller(robot, levels=levels)
    simulation: sim.Simulation = sim.Simulation(robot, control, scenery=add_ball, watch=watch)
    simulation.run(SECONDS / 2, script=follow)
    report = simulation.command.report
    simulation.run(SECONDS / 2 + 1, script=follow)

    verdict = Verdict("The hand reaches the end of its path, and no link comes near the ball.")
    recording = verdict.record("The arm", simulation)
    path, gaps = recording.extras["hand"], recording.extras["clearance"]
    error = np.linalg.norm(path - recording.extras["target"], axis=1)
    figures = {
        "least_clearance_m": float(gaps.min()),
        "largest_detour_m": float(error.max()),
        "final_error_m": float(error[-1]),
    }
    page = views.Page(
        "Round an obstacle",
        summary="The arm's hand is sent along a line through a ball, which every link "
        f"must clear by {1000 * MARGIN:g} mm.",
        tags=["simulation", "true state"],
    )
    page.facts({"Largest detour": f"{1000 * figures['largest_detour_m']:.1f} mm"})
    with page.plot("The hand's path from the side, and distances", columns=2) as axes:
        along, turn = way / np.linalg.norm(way), np.linspace(0, 2 * np.pi, 60)
        ball = ((centre - start) @ along + RADIUS * np.cos(turn), centre[2] + RADIUS * np.sin(turn))
        axes[0].fill(*ball, color="0.8")
        axes[0].plot((path - start) @ along, path[:, 2])
        axes[0].axhline(start[2], color="0.4", linestyle="--")
        axes[0].set(xlabel="along the path (m)", ylabel="z (m)")
        axes[0].axis("equal")
        axes[1].plot(recording.time, 1000 * gaps, label="clearance")
        axes[1].plot(recording.time, 1000 * error, label="hand from its target")
        axes[1].axhline(1000 * MARGIN, color="0.4", linestyle="--")
        axes[1].set(xlabel="time (s)", ylabel="mm")
        axes[1].legend()
    page.heading("The report, half way")
    page.code(str(report))
    verdict.at_least("Clearance", gaps, MARGIN / 2, "m")
    verdict.at_most("Error at the end", error[-1], 0.005, "m")
    return Result(page, figures, recording=recording, verdict=verdict)

"""Put a hand on a wall, then lean until the CoM is beyond the feet.

The hand's contact is added while running. The controller then finds the push that it needs.
"""

import mujoco
import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.control import Kinematics
from surefoot.demos import Result, Verdict

WALL = 0.68  # m ahead
TOUCH = np.array([WALL, 0.22, 1.3])
LEAN = 0.2  # m ahead of the soles' centres
TILT = 0.2  # rad of the torso
PAD = 0.02  # m: the radius of a rubber pad on the fingertips
FINGERTIPS = sf.Frame("left_palm", offset=(0, 0, -0.17))


def add_wall_and_pad(spec: mujoco.MjSpec) -> None:
    box = mujoco.mjtGeom.mjGEOM_BOX
    spec.worldbody.add_geom(
        type=box, pos=[WALL + 0.05, 0.6, 1], size=[0.05, 0.5, 1], rgba=[0.8, 0.76, 0.7, 1]
    )
    spec.body("left_palm").add_geom(
        size=[PAD, 0, 0], pos=FINGERTIPS.offset, mass=0, rgba=[0.1, 0.1, 0.1, 1]
    )
    spec.option.impratio = 100  # or MuJoCo's friction creeps


def run() -> Result:
    robot = sf.Robot.builtin()
    stance = Kinematics(robot)
    toes = max(foot.polygon[:, 0].max() + stance.position(foot)[0] for foot in robot.feet)
    com = sf.ComTask(target=(0.03, 0, stance.com[2]), max_speed=0.1)
    hand = sf.PositionTask(FINGERTIPS, target=TOUCH - (PAD - 0.002, 0, 0), max_speed=0.6)
    point = sf.GazeTask(FINGERTIPS, axis=(0, 0, -1), target=TOUCH + np.array([5, 0, 1]))
    torso = sf.OrientationTask(robot.torso)
    levels = [sf.TorqueLimits(), sf.JointLimits(), com, hand, point, torso, sf.PostureTask()]
    control = sf.Controller(robot, contacts=robot.feet, levels=levels)
    sensors = sim.Sensors(hand_wrenches=True)
    simulation = sim.Simulation(robot, control, scenery=add_wall_and_pad, sensors=sensors)
    simulation.run(2)

    touched = simulation.time
    on_wall = sf.PointContact(FINGERTIPS, radius=PAD, normal=(-1, 0, 0), friction=0.5)
    on_wall.min_force = 10
    control.contacts = [*robot.feet, on_wall]
    control.remove(hand)
    torso.target = (1, 0, np.tan(TILT / 2), 0)
    torso.max_speed = 0.15
    simulation.run(0.3)
    com.target = (LEAN, 0, stance.com[2] - 0.03)
    simulation.run(3.5)

    verdict = Verdict(
        "The robot comes to rest with its CoM beyond its toes, and presses the wall as planned.",
        physics=["The fingertips have a massless ball for a pad."],
    )
    recording = verdict.record("The robot", simulation)
    force = np.linalg.norm(recording.extras["hand_wrenches"][:, 0, :3], axis=1)
    figures = {
        "com_beyond_toes_m": float(recording.com[-1, 0] - toes),
        "hand_force_n": float(force[-1]),
        "planned_hand_force_n": float(np.linalg.norm(simulation.command.wrenches[-1, :3])),
        "feet_slip_m": float(np.ptp(recording.sole_positions[:, :, :2], axis=0).max()),
        "final_com_speed_m_s": float(np.linalg.norm(recording.com_velocity[-1])),
    }
    page = views.Page(
        "Leaning on a wall",
        summary="The robot puts its fingertips on a wall, adds them as a point contact, and "
        "moves its centre of mass to where the feet alone could not hold it.",
        tags=["simulation", "true state"],
    )
    planned = figures["planned_hand_force_n"]
    page.facts({"Force on the hand": f"{force[-1]:.1f} N", "As planned": f"{planned:.1f} N"})
    with page.plot(
        "The contact is added at the dotted line", rows=2, height=5, sharex=True
    ) as axes:
        axes[0].plot(recording.time, recording.com[:, 0], label="centre of mass")
        axes[0].plot(recording.time, recording.zmp[:, 0], label="the feet's centre of pressure")
        axes[0].axhline(toes, color="0.4", linestyle="--", label="toes")
        axes[0].set(ylabel="x (m)")
        axes[0].legend()
        axes[1].plot(recording.time, force)
        axes[1].set(ylabel="force on the hand (N)", xlabel="time (s)")
        for each in axes:
            each.axvline(touched, color="0.4", linestyle=":")
    page.heading("The last tick's report")
    page.code(str(simulation.command.report))
    verdict.at_least("CoM beyond the toes", figures["com_beyond_toes_m"], 0.02, "m")
    verdict.at_most("Its speed at the end", figures["final_com_speed_m_s"], 0.01, "m/s")
    off = abs(force[-1] / max(planned, on_wall.min_force) - 1)
    verdict.at_most("The hand's force, off the plan", off, 0.2, "share")
    verdict.at_most("Slip of the feet", figures["feet_slip_m"], 0.005, "m")
    return Result(page, figures, recording=recording, verdict=verdict)

"""Raise both hands so fast that torque and ZMP limits bind.

The experiment of Nikolić, Borovac and Raković, "Task-Oriented Control for Redundant Robots". The
motors are derated, as theirs were weak. The same motion runs through the solver, through the
paper's own recursion, and through the solver without the two top levels.
"""

from dataclasses import dataclass

import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.control import Kinematics
from surefoot.demos import Result, Verdict
from surefoot.demos._recursion import RecursionController

START, SECONDS = 0.4, 3.0  # s: when the hands set off, and the end
MOVE = np.array([0.2, 0.0, 0.45])  # in heights of the centre of mass
SPEED, STIFFNESS = 0.9, 400.0  # in those heights a second, and 1/s²
ZONE = 0.015  # m either side of the centre of the support
TORQUE_SHARE = 0.25  # of each motor's limit
FILTER = 0.02  # s
SOLVER, RECURSION, UNLIMITED = "The solver", "The recursion", "Without the limits"


@dataclass(frozen=True)
class Trial:
    """One run, as the simulator measured it."""

    simulation: sim.Simulation
    recording: sim.Recording
    zmp: np.ndarray  # (n, 2) filtered, from the centre of the support
    torque_use: np.ndarray  # (n, joints) shares of the derated limits
    hands: np.ndarray  # (n, 2, 3)
    off_line: np.ndarray  # (n,) the larger of the hands' distances from their lines
    goals: np.ndarray
    centre: np.ndarray


def trial(robot: sf.Robot, kind: str, speed: float) -> Trial:
    stance = Kinematics(robot)
    centre = np.mean([stance.position(foot) for foot in robot.feet], axis=0)
    starts = np.array([stance.position(hand) for hand in robot.hands])
    zone = centre[:2] + ZONE * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    hands = [sf.PositionTask(hand, stiffness=STIFFNESS, max_speed=speed) for hand in robot.hands]
    limits = [sf.TorqueLimits(scale=TORQUE_SHARE), sf.ZmpLimits(zone=zone)] * (kind != UNLIMITED)
    over_centre = sf.ComTask(target=centre, axes="xy")
    levels: list = [*limits, sf.JointLimits(), over_centre, hands, sf.PostureTask()]
    solver = sf.Controller(robot, contacts=robot.feet, levels=levels)
    paper = RecursionController(
        robot, centre=centre, zone=ZONE, torque_share=TORQUE_SHARE, stiffness=STIFFNESS, speed=speed
    )

    def measure_hands() -> list[np.ndarray]:
        return [simulation.data.site(hand.site).xpos.copy() for hand in robot.hands]

    control = paper if kind == RECURSION else solver
    simulation = sim.Simulation(robot, control, watch={"hands": measure_hands})
    simulation.run(START)
    paper.goals = goals = starts + MOVE * stance.com[2]
    for task, goal in zip(hands, goals, strict=True):
        task.target = goal
    recording = simulation.run(SECONDS - START)

    path = recording.extras["hands"]
    off_line = np.linalg.norm(np.cross(path - starts, MOVE / np.linalg.norm(MOVE)), axis=2)
    use = np.abs(recording.torque) / (TORQUE_SHARE * robot.torque_limits)
    zmp = filtered_zmp(recording) - centre[:2]
    return Trial(simulation, recording, zmp, use, path, off_line.max(axis=1), goals, centre)


def filtered_zmp(recording: sim.Recording) -> np.ndarray:
    """That of the mean wrench. A mean of ZMPs would give full weight to an unloaded instant."""
    window, load = np.ones(round(FILTER / recording.dt)), recording.loads.sum(axis=1)
    moments = np.nan_to_num(recording.zmp[:, :2]).T * load
    *moments, load = (np.convolve(each, window)[: len(load)] for each in (*moments, load))
    return np.transpose(moments / np.where(load > 0, load, np.nan))


def measures(each: Trial) -> dict[str, float]:
    moving = each.zmp[each.recording.time >= START]
    return {
        "zmp_beyond_zone_m": float(np.abs(moving).max() - ZONE) if len(moving) else np.nan,
        "peak_torque_share": float(each.torque_use.max()),
        "hands_off_line_m": float(each.off_line.max()),
        "hands_from_goal_m": float(np.linalg.norm(each.hands[-1] - each.goals, axis=1).max()),
        "final_speed_rad_s": float(np.abs(each.recording.qvel[-1]).max()),
    }


def run(robot: sf.Robot | None = None, speed: float | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    if len(robot.hands) != 2 or len(robot.feet) != 2:
        raise sf.InputError(f"this demo needs two feet and two hands, which {robot.name} lacks")
    speed = speed or SPEED * Kinematics(robot).com[2]
    trials = {kind: trial(robot, kind, speed) for kind in (SOLVER, RECURSION, UNLIMITED)}
    found = {kind: measures(each) for kind, each in trials.items()}

    verdict = Verdict(
        "Under the solver and under the paper's recursion, the hands follow their lines within "
        "limits that the same motion would otherwise break."
    )
    for kind in (SOLVER, RECURSION):
        verdict.record(kind, trials[kind].simulation)
        zmp, torque, off_line, from_goal, fastest = found[kind].values()
        verdict.at_most(f"{kind}: ZMP beyond its zone", zmp, 0.005, "m")
        verdict.at_most(f"{kind}: largest torque, of its limit", torque, 1.001, "share")
        verdict.at_most(f"{kind}: hands off their lines", off_line, 0.01, "m")
        verdict.at_most(f"{kind}: hands from their goals at the end", from_goal, 0.01, "m")
        verdict.at_most(f"{kind}: fastest joint at the end", fastest, 0.05, "rad/s")
    verdict.record(UNLIMITED, trials[UNLIMITED].simulation, may_fail=True)
    zmp, torque, *_ = found[UNLIMITED].values()
    verdict.at_least(f"{UNLIMITED}: ZMP beyond the zone", zmp, 0.005, "m")

    page = views.Page(
        "A fast reach under torque and ZMP limits",
        summary=f"The robot, {robot.name}, is to raise both hands at {speed:.2f} m/s. Highest "
        f"first: torques within {TORQUE_SHARE:.0%} of the motors' limits, the ZMP within "
        f"{1000 * ZONE:g} mm of the centre of the support, joint ranges, the centre of mass over "
        f"that centre, both hands, posture. The ZMP is that of the wrench over {FILTER:g} s.",
        tags=["simulation", "true state"],
    )
    page.text(f"{UNLIMITED}, the largest torque was {torque:.0%} of its limit.")
    draw_movement(page, robot, trials[RECURSION])
    draw_traces(page, robot, trials)
    prefixes = {SOLVER: "", UNLIMITED: "unlimited_", RECURSION: "recursion_"}
    figures = {prefixes[k] + key: value for k in prefixes for key, value in found[k].items()}
    return Result(page, figures, recording=trials[SOLVER].recording, verdict=verdict)


def draw_movement(page: views.Page, robot: sf.Robot, shown: Trial) -> None:
    caption = "The movement under the recursion, from the side and the front, with the hands' paths"
    with page.plot(caption, columns=2, height=4.5) as axes:
        for axis, (view, label) in enumerate(zip(axes, ("x (m)", "y (m)"), strict=True)):
            recording, heading = shown.recording, axis * np.pi / 2
            views.stick_diagram(view, robot, recording, start=START, end=START + 1, heading=heading)
            view.plot(shown.hands[:, :, axis], shown.hands[:, :, 2], "--", color="0.2")
            view.set(xlabel=label)


def draw_traces(page: views.Page, robot: sf.Robot, trials: dict[str, Trial]) -> None:
    stance = Kinematics(robot).data
    name = max(robot.feet[0].joints[:3], key=lambda joint: abs(stance.joint(joint).xaxis[1]))
    hip = robot.joint_names.index(name)
    caption = f"Shaded bands are the limits. The hip is {name}."
    with page.plot(caption, rows=3, columns=2, height=8, sharex=True) as axes:
        (x, z), (zmp, com), (torque, use) = axes
        for (label, each), style in zip(trials.items(), ("-", "--", ":"), strict=True):
            curves = {
                x: each.hands[:, 0, 0],
                z: each.hands[:, 0, 2],
                zmp: 1000 * each.zmp[:, 0],
                com: 1000 * (each.recording.com - each.centre)[:, 0],
                torque: each.recording.torque[:, hip],
                use: 100 * each.torque_use.max(axis=1),
            }
            for panel, curve in curves.items():
                panel.plot(each.recording.time, curve, style, label=label)
        limit = TORQUE_SHARE * robot.torque_limits[hip]
        for panel, half in ((zmp, 1000 * ZONE), (torque, limit)):
            if np.isfinite(half):
                panel.axhspan(-half, half, color="0.92", zorder=0)
        use.axhspan(0, 100, color="0.92", zorder=0)
        labels = ["left hand's x (m)", "left hand's z (m)", "ZMP's x (mm)", "CoM's x (mm)"]
        labels += ["hip's torque (N m)", "largest torque (% of its limit)"]
        for panel, label in zip(axes.flat, labels, strict=True):
            panel.set_ylabel(label)
        for panel in (torque, use):
            panel.set(xlabel="time (s)", xlim=(START - 0.1, START + 1.6))
        x.legend()

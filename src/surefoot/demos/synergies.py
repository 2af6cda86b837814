"""The ankle, hip, load, lift-leg and twist synergies, and their sum.

Each is played in turn. Last, a slow push drives three of them at once through their admittances.
"""

import math

import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.demos import Result, Verdict
from surefoot.mechanics import rigid_body
from surefoot.mechanics.momentum import centroidal

HOLD = 2.0  # s for each
SIDE, FRONT = 0.0, math.pi / 2  # headings to draw from
# What is set for each, and the view that shows it.
ACTS = {
    "ankle": ({"ankle": 1.0}, SIDE),
    "hip": ({"hip": 1.0}, SIDE),
    "twist": ({"twist": 1.0}, SIDE),
    "ankle + hip + twist": ({"ankle": -0.7, "hip": 0.7, "twist": -0.7}, SIDE),
    "load": ({"load": 1.0}, FRONT),
    "lift-leg": ({}, FRONT),
}


def torso_turn(robot: sf.Robot, recording: sim.Recording, row: int) -> np.ndarray:
    """(3,) from the stance, as a rotation vector."""
    now, upright = (
        rigid_body.pose(robot.model, rigid_body.evaluate(robot.model, qpos), robot.torso)[1]
        for qpos in (recording.qpos[row], robot.stance)
    )
    return rigid_body.rotation_error(now, upright)


def play(robot: sf.Robot) -> sim.Simulation:
    balancer = sf.Balancer(robot, dt=0.004, distributor="proportional")
    simulation = sim.Simulation(robot, balancer, record_every=5)
    for name, (amounts, _) in ACTS.items():
        balancer.set_synergies(**{"ankle": 0, "hip": 0, "twist": 0, "load": 0} | amounts)
        if name == "lift-leg":
            balancer.stand_on("left")
        simulation.run(HOLD)
    return simulation


def measure(robot: sf.Robot, recording: sim.Recording, end: float) -> dict[str, float]:
    """Where an act has ended; NaN if the run never got there."""
    row = min(int(np.searchsorted(recording.time, end)), len(recording.time)) - 1
    _, pitch, yaw = torso_turn(robot, recording, row)
    measured = {
        "com_forward_m": recording.com[row, 0],
        "zmp_forward_m": recording.zmp[row, 0],
        "com_left_m": recording.com[row, 1],
        "zmp_left_m": recording.zmp[row, 1],
        "left_load_share": recording.loads[row, 0] / max(recording.loads[row].sum(), 1e-9),
        "right_foot_height_m": recording.sole_positions[row, 1, 2],
        "torso_pitch_rad": pitch,
        "torso_yaw_rad": yaw,
    }
    played = recording.end_time > end - recording.dt
    return {key: round(float(value), 4) if played else math.nan for key, value in measured.items()}


def mark(verdict: Verdict, robot: sf.Robot, recording: sim.Recording, figures: dict) -> None:
    ankle, hip, twist, mixed, load, lift = figures.values()
    half_sole, height = np.ptp(robot.feet[0].polygon[:, 0]) / 2, recording.com[0, 2]
    verdict.at_least("ankle: the CoM's advance", ankle["com_forward_m"], 0.4 * half_sole, "m")
    apart = abs(ankle["zmp_forward_m"] - ankle["com_forward_m"])
    verdict.at_most("ankle: the pressure from under it", apart, 0.005, "m")
    verdict.at_least("hip: the torso's pitch", hip["torso_pitch_rad"], 0.35, "rad")
    verdict.at_least("twist: the torso's yaw", twist["torso_yaw_rad"], 0.25, "rad")
    for name, row in (("hip", hip), ("twist", twist)):
        moved = math.hypot(row["com_forward_m"], row["com_left_m"])
        verdict.at_most(f"{name}: the CoM from the middle", moved, 0.005, "m")
    # The yaw momentum of the twist, against that of a body which turned as one.
    start = HOLD * list(ACTS).index("twist")
    during = (recording.time >= start) & (recording.time < start + HOLD)
    inertia = centroidal(robot.model, rigid_body.evaluate(robot.model, robot.stance)).locked_inertia
    turned = abs(recording.angular_momentum[during, 2].sum() * recording.dt) / inertia[2, 2]
    share = turned / max(abs(twist["torso_yaw_rad"]), 1e-4)
    verdict.at_most("twist: yaw momentum, of a rigid turn's", share, 0.2, "share")
    for key, alone, amount in zip(
        ("com_forward_m", "torso_pitch_rad", "torso_yaw_rad"),
        (ankle, hip, twist),
        ACTS["ankle + hip + twist"][0].values(),
        strict=True,
    ):
        share = mixed[key] / (amount * alone[key]) if alone[key] else math.nan
        name = key.rpartition("_")[0].replace("_", " ").replace("com", "CoM")
        verdict.at_least(f"their sum: {name}, of its part", share, 0.6, "share")
    verdict.at_least("load: on the left foot", load["left_load_share"], 0.95, "share")
    verdict.at_least("lift-leg: the foot's height", lift["right_foot_height_m"], 0.05 * height, "m")
    moved = abs(lift["com_left_m"] - load["com_left_m"])
    verdict.at_most("lift-leg: the CoM's move aside", moved, 0.01, "m")


def give_way(page: views.Page, verdict: Verdict, robot: sf.Robot) -> None:
    names, force = ("ankle", "hip", "load"), 0.03 * 9.81 * robot.mass
    balancer = sf.Balancer(robot, dt=0.004, synergies=names)
    push = sim.Push((1.5 * force, 1.5 * force), start=0.2, duration=1.5)
    watch = {"amounts": lambda: [balancer.status.synergies.get(name, 0.0) for name in names]}
    simulation = sim.Simulation(robot, balancer, pushes=[push], watch=watch, record_every=5)
    bow = torso_turn(robot, simulation.run(1.7), -1)[1]
    simulation.run(1.8)
    recording = verdict.record("The pushed robot", simulation)
    verdict.at_least("Pushed: the torso's bow", bow, 0.15, "rad")
    left = np.linalg.norm(torso_turn(robot, recording, -1))
    verdict.at_most("Afterwards: the torso from upright", left, 0.05, "rad")
    page.heading("Driven by a push")
    caption = f"{force:.0f} N forwards and as much to the left, felt through the feet alone."
    with page.plot(caption, height=2.6) as axes:
        axes.axvspan(0.2, 1.7, color=views.COLORS["grey"], alpha=0.15, linewidth=0, label="push")
        axes.plot(recording.time, recording.extras["amounts"], label=names)
        axes.set(xlabel="time (s)", ylabel="share of its range")
        axes.legend()


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    verdict = Verdict(
        "The ankle and load synergies carry the CoM and the pressure with it. Hip, twist and "
        "lift-leg leave the CoM in place. They add up, and give way to a push."
    )
    recording, figures = verdict.record("The robot", play(robot)), {}
    page = views.Page(
        f"Synergies on {robot.name}",
        summary="A synergy is a whole-body motion with one parameter. Each is played in turn.",
        tags=["simulation", "true state"],
    )
    with page.plot(
        "Where each one ends. The dot is the CoM.", columns=len(ACTS), height=3.6, sharey=True
    ) as panels:
        for index, (axes, (name, (_, view))) in enumerate(zip(panels, ACTS.items(), strict=True)):
            end = (index + 1) * HOLD
            views.stick_diagram(axes, robot, recording, start=end - 0.03, end=end, heading=view)
            half = 0.5 * recording.com[0, 2]
            axes.set(title=name, xlim=(-half, half), ylabel="")
            axes.set_xlabel("forward (m)" if view == SIDE else "left (m)")
            figures[name] = measure(robot, recording, end)
    header = ["CoM x (m)", "ZMP x (m)", "CoM y (m)", "ZMP y (m)", "Load on left"]
    header += ["Right foot z (m)", "Pitch (rad)", "Yaw (rad)"]
    rows = [[name, *(round(value, 3) for value in row.values())] for name, row in figures.items()]
    page.table(["Synergy", *header], rows)
    mark(verdict, robot, recording, figures)
    give_way(page, verdict, robot)
    return Result(page, figures, recording=recording, verdict=verdict)

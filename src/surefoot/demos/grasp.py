"""Four fingers hold a ball against shoves; without closure it is lost.

Both grasps bear the ball's weight by friction at the fingertips. Only one can resist every wrench.
"""

import math

import mujoco
import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.demos import Result, Verdict
from surefoot.manipulation import Grasp, Grip, ObjectMotion, Payload
from surefoot.mechanics import grasps, postures

MASS, RADIUS, TIP_RADIUS = 0.2, 0.04, 0.01  # kg, m, m
CENTRE = np.array([0.0, 0.0, 0.2])
FRICTION = 0.7  # in the simulator; the controller counts on 0.5
LATITUDES = {"round the equator": 0.0, "cupped from below": -50.0}  # of the fingers, in degrees
# Unannounced, 0.2 s each, and peaking at twice the ball's weight.
SHOVES = [(0.5, (0.5, 0, 0)), (1.2, (0, -0.5, 0)), (1.9, (0, 0, 0.5))]  # s, and N s


def add_ball(spec: mujoco.MjSpec) -> None:
    ball = spec.worldbody.add_body(name="ball", pos=CENTRE)
    ball.add_freejoint()
    ball.add_geom(
        size=[RADIUS, 0, 0],
        mass=MASS,
        friction=[FRICTION, 0, 0],
        priority=1,
        solref=[0.004, 1],
        rgba=[0.2, 0.45, 0.8, 1],
    )
    spec.option.impratio = 100  # or MuJoCo's friction creeps


def hold(hand: sf.Robot, latitude: float) -> tuple[Grasp, sim.Simulation]:
    """Start with the fingertips on the ball, and shove it."""
    flat, up = math.cos(latitude), math.sin(latitude)
    outwards = np.array([(flat, 0, up), (0, flat, up), (-flat, 0, up), (0, -flat, up)])
    places = {f"tip{i}": (RADIUS + TIP_RADIUS) * out for i, out in enumerate(outwards)}
    grips = [Grip(tip, place, normal=-place) for tip, place in places.items()]
    targets = [postures.FrameTarget(tip, CENTRE + place) for tip, place in places.items()]
    start = postures.find_posture(hand.model, np.tile([0, -0.5, 1], 4), [targets])
    ball = Payload.ball(MASS, RADIUS)
    grasp = Grasp(hand, ball, grips, ObjectMotion(CENTRE), tip_radius=TIP_RADIUS, squeeze=4.0)
    shoves = [
        sim.Push(impulse, start=time, duration=0.2, waveform="half_sine", body="ball")
        for time, impulse in SHOVES
    ]
    simulation = sim.Simulation(
        hand,
        grasp,
        terrain=sim.Flat(),
        scenery=add_ball,
        tracked="ball",
        qpos=start.qpos,
        pushes=shoves,
    )
    simulation.run(2.6)
    return grasp, simulation


def run() -> Result:
    hand = sf.Robot.builtin("hand")
    runs = {name: hold(hand, math.radians(latitude)) for name, latitude in LATITUDES.items()}
    page = views.Page(
        "Grasps with and without closure",
        summary=f"A four-fingered hand holds a {MASS} kg ball by friction alone, while it is "
        "shoved forwards, sideways and upwards with twice its weight.",
        tags=["simulation", "true state"],
    )
    verdict = Verdict(
        "Both grasps bear the ball. The one with force closure keeps it when it is shoved, and the "
        "other loses it.",
        physics=["The ball's contacts are stiff, with a time constant of 4 ms."],
    )
    figures = {}
    with page.plot("How far the ball is from its place. The shoves are shaded.") as axes:
        for name, (grasp, simulation) in runs.items():
            recording = verdict.record(name, simulation)
            away = np.linalg.norm(recording.extras["object_pose"][:, :3] - CENTRE, axis=1)
            figures[name] = {
                "force_closure": grasps.force_closure(grasp.fingers),
                "quality": grasps.grasp_quality(grasp.fingers),
                "before_shoves_m": float(away[recording.time < SHOVES[0][0]].max()),
                "furthest_m": float(away.max()),
                "held": bool(away[-1] < RADIUS / 4),
            }
            axes.plot(recording.time, 1000 * away, label=name)
        for time, _ in SHOVES:
            axes.axvspan(time, time + 0.2, color="0.9")
        axes.set(xlabel="time (s)", ylabel="displacement (mm)", ylim=(0, 50))
        axes.legend()
    page.table(
        ["Fingers", "Force closure", "Quality", "Before the shoves (m)", "Furthest (m)", "Held"],
        [[name, *row.values()] for name, row in figures.items()],
    )
    closed, cupped = figures.values()
    for name, row in figures.items():
        verdict.at_most(f"{name}: moved before the shoves", row["before_shoves_m"], 0.005, "m")
    verdict.holds(
        "Only the first has closure", closed["force_closure"] and not cupped["force_closure"]
    )
    verdict.at_most("With closure: moved at most", closed["furthest_m"], RADIUS / 4, "m")
    verdict.holds("Without closure: lost", not cupped["held"])
    recording = runs["round the equator"][1].recording()
    return Result(page, figures, recording=recording, verdict=verdict)

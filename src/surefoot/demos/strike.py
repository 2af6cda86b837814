"""Chop down on a block, plainly and then with an optimised posture.

Both blows keep the same limits, and both use the joints' speeds as well as their posture allows.
"""

import functools
import math

import mujoco
import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.demos import Result, Verdict
from surefoot.manipulation import Strike, Striker, measure_arm, plan_strike

TARGET = np.array([0.74, 0, -0.55])  # of the hand, in arms' lengths from the shoulder
GLOVE = 0.14  # in arms' lengths: the radius of a massless ball round the hand
LAYER = 1 << 30  # of collisions, which only the glove and the block are in
SPEED_SCALE = 0.2  # of the joints' speed limits
CONTACT_TIME = 0.004  # s, the block's time constant
RESTITUTION = math.exp(-2)  # of a critically damped contact that cannot pull


def add_block(spec: mujoco.MjSpec, robot: sf.Robot, target: np.ndarray) -> None:
    """A fixed, frictionless block that only the glove touches."""
    site, radius = spec.site(robot.hands[1].site), GLOVE * measure_arm(robot).length
    top = target[2] - radius
    layer = {"contype": LAYER, "conaffinity": LAYER, "condim": 1, "solref": [CONTACT_TIME, 1]}
    site.parent.add_geom(
        size=[radius, 0, 0], pos=site.pos, mass=0, rgba=[0.8, 0.15, 0.1, 1], **layer
    )
    block = spec.worldbody.add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX, size=[radius / 3, radius / 3, top / 2], **layer
    )
    block.pos = target[0], target[1], top / 2


def chop(
    robot: sf.Robot, strike: Strike, target: np.ndarray
) -> tuple[sim.Simulation, np.ndarray, np.ndarray]:
    """The run, the time from the planned impact, and the force on the hand."""
    striker = Striker(robot, strike, dt=0.001)
    scenery = functools.partial(add_block, robot=robot, target=target)
    sensors = sim.Sensors(hand_wrenches=True)
    simulation = sim.Simulation(robot, striker, scenery=scenery, sensors=sensors)
    recording = simulation.run(striker.impact_time + 1)
    force = np.linalg.norm(recording.extras["hand_wrenches"][:, 1, :3], axis=1)
    return simulation, recording.time - striker.impact_time, force


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    arm = measure_arm(robot, "right")
    target = arm.shoulder + arm.length * TARGET
    page = views.Page(
        "An optimised chop",
        summary=f"The robot {robot.name} strikes a fixed block with a gloved hand, at up to "
        f"{SPEED_SCALE:.0%} of its joints' speed limits. The plain blow is the hardest in the "
        "posture nearest the stance. The simulated impulse is that of the first contact alone.",
        tags=["simulation", "true state"],
    )
    verdict = Verdict(
        "The optimised posture strikes harder, and each impulse is near its prediction.",
        physics=[
            "The block is frictionless and fixed, and only a massless glove touches it.",
            f"That contact is stiff, with a time constant of {1000 * CONTACT_TIME:g} ms.",
        ],
    )
    figures = {}
    with page.plot("The blow, and the pressure between heel and toe (dotted)", columns=2) as (
        blow,
        pressure,
    ):
        for name in ("plain", "optimised"):
            strike = plan_strike(
                robot,
                robot.hands[1],
                target,
                speed_scale=SPEED_SCALE,
                restitution=RESTITUTION,
                duration=2 * CONTACT_TIME,
                clearance=1.7 * GLOVE * arm.length,
                optimise_posture=name == "optimised",
            )
            simulation, time, force = chop(robot, strike, target)
            recording = verdict.record(f"The {name} blow", simulation)
            first = int(np.argmax(force > 0))
            last = first + int(np.argmin(force[first:] > 0))
            figures[name] = {
                "virtual_mass_kg": strike.virtual_mass,
                "speed_m_s": strike.speed,
                "predicted_n_s": strike.impulse,
                "simulated_n_s": float(force[first:last].sum() * recording.dt),
                "contact_s": (last - first) * recording.dt,
                "fell": recording.fell,
            }
            blow.plot(1000 * time, force, label=name)
            pressure.plot(time, recording.zmp[:, 0])
        blow.set(xlabel="time from the planned impact (ms)", ylabel="force (N)", xlim=(-10, 40))
        blow.legend()
        for edge in np.sort(robot.feet[0].polygon[:, 0])[[0, -1]]:
            pressure.axhline(edge, color="0.5", linestyle=":")
        pressure.set(xlabel="time (s)", ylabel="centre of pressure, x (m)", xlim=(-1, 1))
    header = [
        "Virtual mass (kg)",
        "Speed (m/s)",
        "Predicted (N·s)",
        "Simulated (N·s)",
        "Contact (s)",
    ]
    page.table(["Blow", *header, "Fell"], [[name, *row.values()] for name, row in figures.items()])
    gain = figures["optimised"]["simulated_n_s"] / max(figures["plain"]["simulated_n_s"], 1e-9)
    verdict.at_least("Optimised over plain", gain, 1.5)
    for name, row in figures.items():
        off = abs(row["simulated_n_s"] / row["predicted_n_s"] - 1)
        verdict.at_most(f"The {name} blow, off its prediction", off, 0.2, "share")
    return Result(page, figures | {"gain": gain}, recording=recording, verdict=verdict)

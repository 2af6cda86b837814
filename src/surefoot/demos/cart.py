"""Push a cart that resists with 40 N, at the commanded speed, without being told of it.

The robot is only told to hold its hands before it and to walk. It feels the cart in its arms'
torques, and leans into it.
"""

import functools

import mujoco
import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.demos import Result, Verdict, _props
from surefoot.manipulation import measure_arm

RESISTANCE, MASS = 40.0, 10.0  # N and kg, for a robot of 30 kg or more
SPEED, SECONDS = 0.4, 6.0  # m/s, for a shoulder 1 m high or more; and how long it pushes
HANDS = np.array([0.62, 0.0, -0.55])  # from the shoulders, in arms
GAP = 0.35  # from the hands' sites to the cart at the start, likewise
SETTLING = 3.0  # s of the push that are not measured
FRICTION = 0.3  # of the board


def add_cart(spec: mujoco.MjSpec, robot: sf.Robot) -> None:
    """A smooth board on a rail with dry friction. It stands clear of the knees."""
    arm, share = measure_arm(robot), min(robot.mass / 30, 1)
    x, _, z = arm.shoulder + arm.length * HANDS
    cart = spec.worldbody.add_body(name="cart", pos=[x + GAP * arm.length, 0, 0])
    rail = cart.add_joint(name="rail", type=mujoco.mjtJoint.mjJNT_SLIDE, axis=[1, 0, 0])
    rail.frictionloss = RESISTANCE * share
    for half, place in (
        ((0.03, 0.45, 0.14), (0.03, 0, 1)),
        ((0.03, 0.03, 0.42), (0.4, 0, 0.6)),
        ((0.18, 0.03, 0.03), (0.22, 0, 1)),
        ((0.3, 0.35, 0.08), (0.6, 0, 0.12)),
    ):
        part = cart.add_geom(
            type=_props.CUBOID, size=np.multiply(half, z), pos=np.multiply(place, z)
        )
        part.mass, part.rgba = MASS * share / 4, [0.3, 0.45, 0.65, 1]
        part.friction[0], part.priority = FRICTION, 1


def push(robot: sf.Robot, speed: float, *, feeling: bool) -> tuple[sim.Simulation, np.ndarray]:
    """The run, and rows of the time, the cart's travel and the force that the hands feel."""
    body, arm, rows = sf.Humanoid(robot, estimate_loads=feeling), measure_arm(robot), []
    left = arm.shoulder + arm.length * HANDS - (robot.stance[0], 0, 0)
    body.reach(left=left, right=left * (1, -1, 1), frame="heading")
    simulation = sim.Simulation(robot, body, scenery=functools.partial(add_cart, robot=robot))
    simulation.run(1)
    body.set_velocity(forward=speed)
    for _ in range(round(SECONDS / 0.05)):
        simulation.run(0.05)
        felt = -sum(force[0] for force in body.status.hand_forces)
        rows.append((simulation.time - 1, simulation.data.joint("rail").qpos[0], felt))
    return simulation, np.array(rows)


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    speed = SPEED * min(measure_arm(robot).shoulder[2], 1) ** 0.5
    resistance = RESISTANCE * min(robot.mass / 30, 1)
    verdict = Verdict(
        f"The cart moves at the commanded speed against {resistance:g} N, which the robot feels.",
        physics=[
            "The cart runs on a rail, whose dry friction is its resistance.",
            f"Its board is smooth, with friction {FRICTION:g}.",
        ],
    )
    simulation, rows = push(robot, speed, feeling=True)
    numb, unaided = push(robot, speed, feeling=False)
    recording = verdict.record("The robot", simulation)
    verdict.record("The robot that does not feel loads", numb, may_fail=True)
    steady = rows[round(SETTLING / 0.05) :]
    figures = {
        "speed_m_s": float(steady[-1, 1] - steady[0, 1]) / (SECONDS - SETTLING - 0.05),
        "felt_N": float(steady[:, 2].mean()),
        "moved_m": float(rows[-1, 1]),
        "moved_without_feeling_m": float(unaided[-1, 1]),
    }
    page = views.Page(
        "Pushing a cart",
        summary=f"The robot {robot.name} is told to hold its hands out and walk at "
        f"{speed:.2f} m/s. It meets a cart that resists with {resistance:g} N.",
        tags=["simulation", "true state"],
    )
    with page.plot("The cart's travel, and the force on the hands", rows=2, height=5) as axes:
        axes[0].plot(*rows[:, :2].T, label="feeling its loads")
        axes[0].plot(*unaided[:, :2].T, label="estimate_loads=False")
        axes[1].plot(*rows[:, ::2].T, label="felt")
        axes[1].axhline(resistance, color="0.4", linestyle="--", label="the cart's resistance")
        for each, label in zip(axes, ("travel (m)", "force (N)"), strict=True):
            each.set(ylabel=label)
            each.legend()
        axes[1].set(xlabel="time since it set off (s)")
    verdict.at_most(
        "Error of the cart's speed", abs(figures["speed_m_s"] / speed - 1), 0.1, "share"
    )
    verdict.at_most(
        "Error of the felt force", abs(figures["felt_N"] / resistance - 1), 0.1, "share"
    )
    return Result(page, figures, recording=recording, verdict=verdict)

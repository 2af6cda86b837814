"""Two humanoids, then four, carry a table 3 m round a bend.

Each robot has its own controller and sensors. Each hand is tied to a handle by a ball joint.
"""

import functools
import math

import mujoco
import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.demos import Result, Verdict
from surefoot.manipulation import Cooperator, Grip, Payload, Route, measure_arm
from surefoot.mechanics import objects, postures

LOAD = 1 / 6  # the table's mass, as a share of one robot's
LENGTH, HANDLES = 1.0, 0.6  # m: of the top, and from its middle to the handles
HAND = np.array([0.6, 0.05, -0.58])  # the left one, in arms' lengths from its shoulder
DISTANCE, TURN, SECONDS = 3.0, math.radians(45), 10.0
DT = 0.004  # s
# Each robot's role, the table's end that it takes, and its place along that end in m.
TEAMS = {
    "leader and follower": [("leader", -1, 0.0), ("follower", 1, 0.0)],
    "symmetric": [("symmetric", -1, 0.0), ("symmetric", 1, 0.0)],
    "four, symmetric": [("symmetric", end, y) for end in (-1, 1) for y in (-0.5, 0.5)],
}


def left_hand(robot: sf.Robot) -> np.ndarray:
    """(3,) where a robot at the origin holds its left handle."""
    arm = measure_arm(robot)
    return arm.shoulder + arm.length * HAND


def bend(height: float) -> Route:
    """An arc, with a gentle start and stop."""
    times = np.linspace(0, 1, 41)
    speeds = np.clip(np.minimum(times, 1 - times) / 0.2, 0, 1)
    turns = TURN * np.cumsum(speeds) / speeds.sum()
    x, y = DISTANCE / TURN * np.array([np.sin(turns), 1 - np.cos(turns)])
    return Route(0.5 + SECONDS * times, np.c_[x, y, height + 0 * x], headings=turns)


def add_table(spec: mujoco.MjSpec, robot: sf.Robot, handles: np.ndarray, size: np.ndarray) -> None:
    table = spec.worldbody.add_body(name="table", pos=[0, 0, left_hand(robot)[2]])
    table.add_freejoint()
    leg = 0.6 * table.pos[2]
    wood = {"type": mujoco.mjtGeom.mjGEOM_BOX, "rgba": [0.6, 0.4, 0.22, 1]}
    table.add_geom(size=size / 2, mass=LOAD * robot.mass, **wood)
    for x, y in (size[:2] / 2 - 0.08) * [(1, 1), (1, -1), (-1, 1), (-1, -1)]:
        table.add_geom(size=[0.02, 0.02, leg / 2], pos=[x, y, -leg / 2], mass=0, **wood)
    for index, place in enumerate(handles):
        table.add_geom(
            size=[0.1, 0.012, 0.012],
            pos=place * [0.9, 1, 1],
            mass=0,
            contype=0,
            conaffinity=0,
            **wood,
        )
        spec.add_equality(
            type=mujoco.mjtEq.mjEQ_CONNECT,
            objtype=mujoco.mjtObj.mjOBJ_SITE,
            name1=table.add_site(name=f"handle{index}", pos=place).name,
            name2=f"robot{index // 2}/{robot.hands[index % 2].site}",
        )


def carry(
    robot: sf.Robot, team: list[tuple[str, int, float]], route: Route, pull: float = 0.0
) -> sim.Simulation:
    """One run. Symmetric robots each draw the table towards themselves with `pull` newtons."""
    reach, out, height = left_hand(robot)
    handles = np.array(
        [(end * HANDLES, y - end * side * out, 0) for _, end, y in team for side in (1, -1)]
    )
    size = np.array([LENGTH, np.ptp(handles[:, 1]) + 0.2, 0.04])
    hands = [
        postures.FrameTarget(hand.site, (reach, side * out, height))
        for hand, side in zip(robot.hands, (1, -1), strict=True)
    ]
    still = [robot.torso, *(foot.site for foot in robot.feet)]
    start = postures.find_posture(robot.model, robot.stance, [hands], hold=still)
    actors = []
    for index, (role, end, y) in enumerate(team):
        own = [2 * index, 2 * index + 1]
        controller = Cooperator(
            robot,
            Payload.box(LOAD * robot.mass, size),
            [Grip(hand, place) for hand, place in zip(robot.hands, handles[own], strict=True)],
            others=np.delete(handles, own, axis=0),
            role=role,
            route=None if role == "follower" else route,
            pull=pull,
            dt=DT,
        )
        pose = (end * (HANDLES + reach), y, math.pi * (end > 0))
        sensors = sim.Sensors(hand_wrenches=True)
        actors.append(
            sim.Actor(
                robot, controller, pose=pose, qpos=start.qpos, sensors=sensors, tracked="table"
            )
        )
    scenery = functools.partial(add_table, robot=robot, handles=handles, size=size)
    simulation = sim.Simulation(actors, scenery=scenery, timestep=DT / 2, record_every=5)
    simulation.run(route.end + 1)
    return simulation


def internal_force(robot: sf.Robot, simulation: sim.Simulation) -> np.ndarray:
    """(n,) the virtual stick's horizontal F_r between the table's two ends, in N."""
    kinematics, forces = sf.control.Kinematics(robot), []
    for index in range(len(simulation.actors)):
        recording, own = simulation.recording(actor=index), []
        for qpos, felt in zip(recording.qpos, recording.extras["hand_wrenches"], strict=True):
            kinematics.update(sf.State(0.0, qpos, recording.qvel[0]))
            own.append(
                -sum(kinematics.rotation(h) @ f[:3] for h, f in zip(robot.hands, felt, strict=True))
            )
        forces.append(own)
    ends = np.reshape(forces, (2, len(forces) // 2, -1, 3)).sum(axis=1)
    wrenches = np.pad(ends.swapaxes(0, 1), ((0, 0), (0, 0), (0, 3)))
    points = [(-HANDLES, 0, 0), (HANDLES, 0, 0)]
    return np.array(
        [math.hypot(*objects.stick_wrenches(points, (0, 0, 0), F)[1][0, :2]) for F in wrenches]
    )


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    route = bend(left_hand(robot)[2])
    page = views.Page(
        "Carrying a table together",
        summary=f"A {LOAD * robot.mass:.1f} kg table goes {DISTANCE:g} m round a bend of "
        f"{math.degrees(TURN):.0f}°. Each hand is tied to its handle by a ball joint. The robots "
        "exchange nothing: each measures its own state, its hands' forces and the table's pose. "
        "A follower does not know the route, so the leader has to push it along.",
        tags=["simulation", "true state"],
    )
    verdict = Verdict(
        "Each team keeps the table on its route to the end.",
        physics=["The hands do not grasp: each is tied to its handle by a ball joint."],
    )
    figures = {}
    with page.plot("The table's path, and the force that strains it", columns=2) as (plan, strain):
        for name, team in TEAMS.items():
            simulation = carry(robot, team, route)
            recording, force = verdict.record(name, simulation), internal_force(robot, simulation)
            table = recording.extras["object_pose"]
            wanted = [route.at(time).position for time in recording.time]
            figures[name] = {
                "fell": recording.fell,
                "distance_m": float(np.linalg.norm(np.diff(table[::25, :2], axis=0), axis=1).sum()),
                "turn_deg": math.degrees(2 * math.atan2(table[-1, 6], table[-1, 3])),
                "worst_error_m": float(np.linalg.norm(table[:, :3] - wanted, axis=1).max()),
                "internal_force_rms_n": float(np.sqrt(np.mean(force**2))),
            }
            plan.plot(*table.T[:2], label=name)
            strain.plot(recording.time, force, linewidth=1)
        plan.set(xlabel="x (m)", ylabel="y (m)")
        plan.axis("equal")
        plan.legend()
        strain.set(xlabel="time (s)", ylabel="internal force (N)")
    page.table(
        ["Team", "Fell", "Distance (m)", "Turn (°)", "Worst error (m)", "Internal force, rms (N)"],
        [[name, *row.values()] for name, row in figures.items()],
    )
    for name, row in figures.items():
        verdict.at_most(f"{name}: the table from its route", row["worst_error_m"], 0.1, "m")
        verdict.at_least(f"{name}: it went", row["distance_m"], 0.95 * DISTANCE, "m")
    return Result(page, figures, recording=recording, verdict=verdict)

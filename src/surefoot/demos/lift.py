"""Squeeze a 2 kg box between the hands, lift it, and walk 2 m with it.

Only the friction of a pad on each hand holds the box. The robot is told the box's mass, and
measures its pose. An arm that cannot turn its hand has a round pad, on which the box tilts. A robot
under 30 kg gets a lighter box, and one with shoulders under 1 m high a shorter walk.
"""

import functools
import math

import mujoco
import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.demos import Result, Verdict
from surefoot.manipulation import Carrier, Grip, Payload, Route, measure_arm

MASS, SQUEEZE, FRICTION, DISTANCE = 2.0, 40.0, 0.8, 2.0  # kg, N, a coefficient, m
# In arms' lengths: the box's size, its place from between the shoulders, and a move each second.
SIZE, PLACE = np.array([0.22, 0.6, 0.33]), np.array([0.64, 0, -0.58])
MOVES = np.array([(0, 0, 0), (0, 0, 0.25), (0.07, 0.13, 0.3), (-0.03, 0, 0.17)])
# Turns the fingers up from where they hang, so that a short-ranged wrist can follow the box up.
FORWARDS = (math.cos(-0.5), 0, math.sin(-0.5), 0)
CUBOID = mujoco.mjtGeom.mjGEOM_BOX
PROUD, PAD = 0.04, 0.08  # in arms: how far a pad stands out from its hand, and half of its side
BALL = 0.025  # in arms: the radius of a round pad. A larger one would roll over the box.
PADS = 1 << 30  # a collision layer, so that the pads touch the box alone


def has_wrists(robot: sf.Robot) -> bool:
    return all(len(hand.joints) >= 6 for hand in robot.hands)


def lay_out(robot: sf.Robot) -> tuple[np.ndarray, np.ndarray, list[Grip]]:
    """The box's place and size for this robot, and the grips on its sides."""
    arm = measure_arm(robot)
    start, size = arm.shoulder * (1, 0, 1) + arm.length * PLACE, arm.length * SIZE
    grips, face, ball = [], arm.palm + PROUD * arm.length, BALL * arm.length
    for hand, out in zip(robot.hands, np.array([(0, 1, 0), (0, -1, 0)]), strict=True):
        if has_wrists(robot):
            pad = sf.Frame(hand, offset=-face * out)
            grips.append(Grip(pad, size * out / 2, orientation=FORWARDS, normal=-out))
        else:
            pad = sf.Frame(hand, offset=(ball - face) * out)
            grips.append(Grip(pad, (size / 2 + ball) * out, normal=-out))
    return start, size, grips


def add_box(spec: mujoco.MjSpec, robot: sf.Robot, mass: float) -> None:
    """The box on a post, and a massless pad whose face is at each grip's frame."""
    (start, size, _), arm = lay_out(robot), measure_arm(robot)
    top, side = start[2] - size[2] / 2, PAD * arm.length
    spec.worldbody.add_geom(type=CUBOID, size=[side, side, top / 2], pos=[*start[:2], top / 2])
    box = spec.worldbody.add_body(name="box", pos=start)
    box.add_freejoint()
    shape = box.add_geom(type=CUBOID, size=size / 2, mass=mass, rgba=[0.75, 0.55, 0.3, 1])
    shape.friction[0], shape.priority, shape.solref = FRICTION, 1, [0.005, 1]
    shape.conaffinity |= PADS
    if not has_wrists(robot):  # rubber resists a twist
        shape.condim, shape.friction[1] = 4, side / 4
    spec.option.impratio = 100  # or MuJoCo's friction creeps
    half = (arm.palm + PROUD * arm.length) / 2
    for hand, y in zip(robot.hands, (-half, half), strict=True):
        site = spec.site(hand.site)
        frame = site.parent.add_frame(pos=site.pos, quat=site.quat)
        if has_wrists(robot):
            pad = site.parent.add_geom(type=CUBOID, size=[side, half, side], pos=[0, y, 0], mass=0)
        else:
            ball = BALL * arm.length
            pad = site.parent.add_geom(size=[ball, 0, 0], pos=[0, y * (2 - ball / half), 0], mass=0)
        pad.set_frame(frame)
        pad.rgba, pad.contype, pad.conaffinity = [0.15, 0.15, 0.15, 1], PADS, 0


def squeezes_in(robot: sf.Robot, recording: sim.Recording) -> np.ndarray:
    """The mean of the hands' sensed forces across the box. The sensors turn with the hands."""
    data, across, found = mujoco.MjData(robot.model), np.zeros(3), []
    poses, wrenches = recording.extras["object_pose"], recording.extras["hand_wrenches"]
    for qpos, pose, both in zip(recording.qpos, poses, wrenches, strict=True):
        data.qpos[:] = qpos
        mujoco.mj_kinematics(robot.model, data)
        mujoco.mju_rotVecQuat(across, [0.0, 1.0, 0.0], pose[3:].astype(float))
        left, right = (data.site(hand.site).xmat.reshape(3, 3) for hand in robot.hands)
        found.append(across @ (left @ both[0, :3] - right @ both[1, :3]) / 2)
    return np.array(found)


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    start, size, grips = lay_out(robot)
    share, scale = min(robot.mass / 30, 1), min(measure_arm(robot).shoulder[2], 1)
    mass, squeeze, distance = share * MASS, share * SQUEEZE, scale * DISTANCE
    carrier = Carrier(robot, Payload.box(mass, size), grips, squeeze=squeeze, dt=0.004)
    simulation = sim.Simulation(
        robot,
        carrier,
        scenery=functools.partial(add_box, robot=robot, mass=mass),
        tracked="box",
        sensors=sim.Sensors(hand_wrenches=True),
        timestep=0.002,
    )
    carrier.pick_up()
    simulation.run(4, until=lambda _: carrier.stage == "holding")
    lifted = simulation.time
    route = Route(lifted + np.arange(len(MOVES)), start + measure_arm(robot).length * MOVES)
    carrier.follow(route)
    simulation.run(len(MOVES) - 1)
    carrier.set_velocity(forward=-0.15 * scale, turn=0.6)  # away from the post
    simulation.run(2.5)
    origin = simulation.data.qpos[:2].copy()
    carrier.set_velocity(forward=0.4 * scale)
    simulation.run(10, until=lambda _: math.dist(simulation.data.qpos[:2], origin) > distance)
    carrier.set_velocity()
    simulation.run(1.5)

    verdict = Verdict(
        f"The box follows its route, squeezed as asked, and is still held after {distance:.2g} m.",
        physics=["Each hand has a massless pad, which touches the box alone. The box is stiff."],
    )
    recording = verdict.record("The robot", simulation)
    time, box = recording.time, recording.extras["object_pose"][:, :3]
    moving, walking = (lifted <= time) & (time < route.end), time >= route.end
    error = np.linalg.norm(box - [route.at(each).position for each in time], axis=1)
    squeezes = squeezes_in(robot, recording)
    off = np.abs(squeezes / squeeze - 1)
    figures = {
        "position_error_m": float(error[moving].max(initial=0)),
        "squeeze_error_share": float(off[moving].max(initial=0)),
        "walking_squeeze_error_share": float(off[walking].max(initial=0)),
        "walked_m": math.dist(recording.qpos[-1, :2], origin),
        "held": bool(box[-1, 2] > start[2]),
        "fell": recording.fell,
    }
    page = views.Page(
        "Lifting and carrying a box",
        summary=f"The robot {robot.name} squeezes a {mass:.2g} kg box with {squeeze:.2g} N, moves "
        f"it, turns and walks {distance:.2g} m. Each hand has a pad. Only their friction, with "
        f"a coefficient of {FRICTION}, holds the box.",
        tags=["simulation", "true state"],
    )
    page.facts({"Worst squeeze error, walking": f"{figures['walking_squeeze_error_share']:.1%}"})
    with page.plot("The route is shaded", rows=3, height=6, sharex=True) as axes:
        axes[0].plot(time, box[:, 2])
        axes[1].plot(time[moving], 1000 * error[moving])
        axes[2].plot(time, squeezes)
        for each, label in zip(axes, ("box height (m)", "error (mm)", "squeeze (N)"), strict=True):
            each.axvspan(lifted, route.end, color="0.92")
            each.set(ylabel=label)
        axes[2].set(xlabel="time (s)")
    verdict.at_most("Position error on the route", error[moving], 0.01, "m")
    verdict.at_most("Squeeze error on the route", off[moving], 0.1, "share")
    verdict.at_least("Walked", figures["walked_m"], distance, "m")
    verdict.holds("Still held", figures["held"])
    return Result(page, figures, recording=recording, verdict=verdict)

"""The walk that `check` tries in the simulator, and the cause if it fails."""

import math
from collections import Counter

import numpy as np

from surefoot.body import biped_of
from surefoot.mechanics import rigid_body
from surefoot.robot import Robot, TrialWalk, solid_geoms, surface_points
from surefoot.sim import Recording, Simulation
from surefoot.walking import Walker

_STAND, _WALK, _TURN, _STOP = 2.0, 14.0, 7.0, 9.0
"""How long each part lasts, in sqrt(z/g) for a centre of mass at the height z."""
_SPEED = 0.12
"""In sqrt(g z): the pace for which the gait is laid out."""
_TURN_RATE = 0.4
"""rad/s."""
_LEAST_PACE = 0.25
"""Of the speed asked for. A robot that makes less is shuffling on the spot."""
_FEWEST_STEPS = 2
_LAST = 4.0
"""How long before a fall its cause is sought, in sqrt(z/g)."""
_OFTEN = 0.1
"""The share of that time from which something that went wrong is named."""

_LOW = 0.02
"""Of the leg's length: the height from which a step's tilt and give bring a link to the floor."""


def try_walking(robot: Robot) -> TrialWalk:
    """Stand, walk straight, turn while walking and stop, on flat ground with a true state."""
    biped, walker = biped_of(robot), Walker(robot)
    scale = biped.time_scale
    asked = _SPEED * biped.com_height / scale
    simulation, rubbing = Simulation(robot, walker), []
    parts = (
        ("standing", _STAND, 0.0, 0.0),
        ("walking", _WALK, asked, 0.0),
        ("turning", _TURN, asked / 2, _TURN_RATE),
        ("stopping", _STOP, 0.0, 0.0),
    )
    speed, turn_rate, fault = 0.0, 0.0, ""
    for doing, duration, forward, turn in parts:
        walker.set_velocity(forward=forward, turn=turn)
        run = simulation.run(duration * scale, script=lambda _: rubbing.append(_rubs(simulation)))
        if run.reason:
            fault = f"it fell after {run.end_time:.1f} s, while {doing}: {run.reason}"
        elif doing == "walking":
            half = round(duration * scale / 2 / run.dt)
            speed = float(run.com[-1, 0] - run.com[-1 - half, 0]) / (half * run.dt)
            if speed < _LEAST_PACE * asked or _steps(run, biped.leg) < _FEWEST_STEPS:
                fault = f"it only shuffled, at {speed:.2f} m/s when asked for {asked:.2f}"
        elif doing == "turning":
            lost = (each.amount for each in walker.status.shortfalls if each.command == "turn")
            turn_rate = turn - sum(lost)
        if fault:
            break
    steps = _steps(run, biped.leg)
    if fault:
        ticks = math.ceil(_LAST * scale / run.dt)
        fault = f"in a trial {fault}. {_cause(robot, run, rubbing[-ticks:])}"
    return TrialWalk(
        asked=asked,
        speed=speed,
        turn_rate=turn_rate,
        steps=steps,
        seconds=run.end_time,
        fault=fault,
    )


def _steps(run: Recording, leg: float) -> int:
    """How often the feet came down again after rising clear of the floor."""
    clear = run.sole_positions[:, :, 2] > 0.01 * leg
    return int((clear[:-1] & ~clear[1:]).sum())


def _rubs(simulation: Simulation) -> set[str]:
    """The pairs of the robot's own links that touch."""
    model = simulation.model
    bodies = model.geom_bodyid[simulation.data.contact.geom]
    roots = model.body_rootid[bodies]
    own = bodies[roots[:, 0] == roots[:, 1]].tolist()
    return {" and ".join(sorted(model.body(body).name for body in pair)) for pair in own}


def _scraping(robot: Robot, reason: str) -> str:
    """The cause, if what touched the ground all but touches it in the stance."""
    model, data = robot.model, rigid_body.evaluate(robot.model, robot.stance)
    for body in range(model.nbody):
        name = model.body(body).name
        if name and reason.startswith(f"{name} touched"):
            points = surface_points(model, data, solid_geoms(model, [body]), np.array([0.0, 0, -1]))
            if (height := points[:, 2].min(initial=np.inf)) < _LOW * biped_of(robot).leg:
                return (
                    f"That link is no part of a foot, yet its collision shapes are only "
                    f"{1e3 * height:.0f} mm above the soles (shrink them, or move them to the "
                    "foot's link if they are its sole)"
                )
    return ""


def _cause(robot: Robot, run: Recording, rubbing: list[set[str]]) -> str:
    """What the legs lacked for longest in the last ticks, for which `rubbing` is given."""
    if scraping := _scraping(robot, run.reason):
        return scraping
    model, last = robot.model, slice(-len(rubbing), None)
    joints = [model.joint(name) for name in robot.joint_names]
    in_legs = np.isin(robot.joint_names, [name for foot in robot.feet for name in foot.joints])
    positions = run.qpos[last][:, [joint.qposadr[0] for joint in joints]]
    speeds = run.qvel[last][:, [joint.dofadr[0] for joint in joints]]
    ranges = np.array([each.range if each.limited[0] else (-np.inf, np.inf) for each in joints])
    lacks = {
        "ran out of torque (check its limit and the masses, or set `torque_limits`)": (
            np.abs(run.torque[last]) > 0.97 * robot.torque_limits
        ),
        "ran out of speed (check its limit, or set `velocity_limits`)": (
            np.abs(speeds) > 0.95 * robot.velocity_limits
        ),
        "ran out of range (check it, or set `stance` or `leg_extension`)": (
            np.minimum(positions - ranges[:, 0], ranges[:, 1] - positions) < 0.02
        ),
    }
    shares = {}
    for lack, ticks in lacks.items():
        share = ticks.mean(axis=0) * in_legs
        names = [robot.joint_names[i] for i in np.flatnonzero(share > 0.7 * share.max())]
        shares[f"{', '.join(names)} {lack}"] = float(share.max())
    for pair, count in Counter(pair for pairs in rubbing for pair in pairs).most_common(1):
        remedy = "shrink their collision shapes, or set `stance_width`"
        shares[f"{pair} struck each other ({remedy})"] = 2 * count / len(rubbing)
    causes = sorted((each for each in shares if shares[each] > _OFTEN), key=lambda c: -shares[c])
    if causes:
        return f"Before that, {'; and '.join(causes[:2])}"
    length, width = 1e3 * np.ptp(robot.feet[0].polygon, axis=0)
    return (
        "No leg ran out of torque, speed or range, which leaves its footing and its masses: check "
        f"the inertias, and that the soles are {length:.0f} × {width:.0f} mm (or set `soles`)"
    )

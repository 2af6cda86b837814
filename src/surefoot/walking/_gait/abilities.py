"""How fast and how far a robot can step, judged from its joints' torque and speed."""

import math
from dataclasses import dataclass

from surefoot._geometry import clip
from surefoot.robot import Robot, limbs_of
from surefoot.walking._gait.settings import SETTINGS

_TORQUE_USED = 0.85  # share of a limit that the plan counts on
_KNEE_PER_LIFT = 4.4  # rad that a standing knee bends to lift its foot by one leg, to first order
_SHORTEST_STRIDE = 0.5  # in legs: the longest step of even the weakest knees
_SPEED_BY_JOINT = 0.14  # in legs a second, for each rad/s of the slower of hip and knee
_SLOW_JOINT = 4.0  # rad/s: slower joints are worked harder, or the robot would only shuffle
_CROUCH, _MOST_CROUCH = 0.1, 0.07  # in legs: for steps twice as slow, and in all
_NO_ANKLE_ROLL = 0.65  # share of the top speed left to feet that cannot push sideways


@dataclass(frozen=True, eq=False)
class Abilities:
    """In m, s and rad."""

    step_time: float  # of the base walk
    lift: float  # likewise
    highest_lift: float
    longest_leg: float  # from hip to ankle, at its straightest
    longest_step: float  # that is planned
    turn_step: float  # the most that the body turns in a step
    swing_acceleration: float  # the most that a foot is given
    swing_limited_speed: float  # at which the longest steps take all of the swing effort
    top_speed: float
    usable_sole: complex  # half the size of the part on which the ankle holds the weight
    usable_middle: float  # how far that part's middle is ahead of the sole's centre
    standing_reach: float  # how much further ahead both ankles together may put the pressure
    tiptoe_load: float  # the share of the weight that the ankle holds out at the toes


def judge(
    robot: Robot,
    *,
    gravity: float,
    com_height: float,
    sole: tuple[float, float, float],
    ankle: float,
    yaw_joint: str | None,
) -> Abilities:
    """`sole` is the x of the heel and toes and half the width; `ankle` is that joint's x."""
    anatomy, weight, leg = limbs_of(robot), robot.mass * gravity, limbs_of(robot).leg_length
    time_scale = math.sqrt(com_height / gravity)
    hip_speed = _speed(robot, anatomy.hips[0])
    knee_speed = sum(_speed(robot, name) for name in anatomy.knees[0]) / len(anatomy.knees[0])

    # The knee bends and straightens in one swing, and the hip by half as much. Slow ones get
    # somewhat lower and somewhat slower steps.
    swing_time = (1 - SETTINGS.double_support) * SETTINGS.step_time * time_scale
    needed = _KNEE_PER_LIFT * SETTINGS.lift * math.pi / swing_time
    spare = min(knee_speed, 2 * hip_speed) / needed
    slowness = math.sqrt(max(1 / (0.8 * spare), 1.0))

    # A straighter knee has further to bend for the same lift, so a slow one stays bent, if it can.
    lowest = _lowest_stance(robot, weight)
    crouch = clip(_CROUCH * (slowness - 1), 0.0, clip(0.9 - lowest, 0.0, _MOST_CROUCH))

    # A foot that covers two steps of length l in a time t needs an acceleration of 8 l / t².
    acceleration = _swing_acceleration(robot, gravity)
    # Long steps take low hips, which the bent knee must hold up in mid-stance.
    held = 2 * math.sqrt(max(SETTINGS.extension**2 - lowest**2, 0.0))
    longest = leg * clip(held, _SHORTEST_STRIDE, SETTINGS.longest_step)
    effort = SETTINGS.swing_effort * acceleration
    swing_speed = (1 - SETTINGS.fast_double_support) * math.sqrt(effort * longest / 8)
    slowest = min(hip_speed, knee_speed)
    by_joints = (
        max(_SPEED_BY_JOINT * slowest, 2.2 * _SPEED_BY_JOINT * min(slowest, _SLOW_JOINT)) * leg
    )
    heel, toes, half_width = sole
    top_speed = min(swing_speed, by_joints, SETTINGS.top_speed * com_height / time_scale)

    # Each hip turns by as much in a swing as the body does in a step.
    yaw_speed = 0.9 * _speed(robot, yaw_joint, damped_share=0.95)
    turn = yaw_speed * SETTINGS.turning_share * swing_time * slowness

    lever = _TORQUE_USED * _torque(robot, anatomy.ankles[0]) / weight
    heel, toes = SETTINGS.sole_length_used * heel, SETTINGS.sole_length_used * toes
    back, front = (min(max(end, heel), toes) for end in (ankle - lever, ankle + lever))
    return Abilities(
        step_time=SETTINGS.step_time * time_scale * slowness,
        lift=SETTINGS.lift * leg / slowness,
        highest_lift=min(spare * slowness * SETTINGS.lift, SETTINGS.highest_lift) * leg,
        longest_leg=(SETTINGS.extension - crouch) * leg,
        longest_step=longest,
        turn_step=min(SETTINGS.turn_step, turn),
        swing_acceleration=acceleration,
        swing_limited_speed=swing_speed,
        top_speed=top_speed if half_width else _NO_ANKLE_ROLL * top_speed,
        usable_sole=complex((front - back) / 2, SETTINGS.sole_width_used * half_width),
        usable_middle=(back + front) / 2,
        # A robot with weak ankles starts with its weight ahead of what one of them could hold.
        standing_reach=max(min(ankle + 2 * lever, toes / 2) - front, 0.0),
        tiptoe_load=lever / max(toes - ankle, 1e-9),
    )


def _torque(robot: Robot, joint: str | None) -> float:
    driven = joint in robot.joint_names
    return float(robot.torque_limits[robot.joint_names.index(joint)]) if driven else math.inf


def _speed(robot: Robot, joint: str | None, *, damped_share: float = 0.75) -> float:
    """A joint's top speed: its limit, or where damping takes most of its torque."""
    if joint not in robot.joint_names:
        return math.inf
    damping = float(robot.model.joint(joint).damping[0])
    damped = damped_share * _torque(robot, joint) / damping if damping else math.inf
    return min(float(robot.velocity_limits[robot.joint_names.index(joint)]), damped)


def _swing_acceleration(robot: Robot, gravity: float) -> float:
    """What the hip can give the foot, within what any foot is asked for."""
    hip, leg = limbs_of(robot).hips[0], limbs_of(robot).leg_length
    inertia = robot.model.dof_M0[robot.model.joint(hip).dofadr[0]]
    return float(
        min(0.8 * _torque(robot, hip) / inertia * leg, SETTINGS.swing_acceleration * gravity)
    )


def _lowest_stance(robot: Robot, weight: float) -> float:
    """In legs: the shortest that a leg can be, with its knee still holding the weight."""
    leg = limbs_of(robot).leg_length
    torque = min(_torque(robot, name) for name in limbs_of(robot).knees[0])
    sine = min(_TORQUE_USED * torque / (weight * leg / 2), 1.0)
    return math.sqrt(1 - sine**2)

"""How fast and how far a robot can step, judged from its joints' torque and speed."""

import math

import numpy as np

from surefoot._geometry import clip
from surefoot.body import Biped
from surefoot.control import mechanism_of
from surefoot.robot import Robot, limbs_of
from surefoot.walking._gait.dead_centre import dead_length
from surefoot.walking._gait.settings import SETTINGS, GaitSettings


class Abilities:
    """In m, s and rad. It also holds the two things that they were judged from."""

    biped: Biped
    settings: GaitSettings
    step_time: float  # of the base walk
    lift: float  # likewise
    highest_lift: float
    longest_leg: float  # from hip to ankle, at its straightest
    longest_step: float  # that is planned
    turn_step: float  # the most that the body turns in a step
    reach_ahead: float  # of a step that catches it: slow legs would not get up from a lunge
    reach_aside: float
    cross_over: float  # likewise beyond the other foot's line: weak hips would not get back
    early_arrival: float  # of such a step, in any direction, as a share of its swing
    step_margin: float  # by which the capture point must be beyond a stand's feet, for a step
    steps_aside: bool  # a hip that holds the body up has torque to spare for a quick step aside
    swing_acceleration: float  # the most that a foot is given
    swing_limited_speed: float  # at which the longest steps take all of the swing effort
    hip_torque: float
    knee_torque: float
    knee_speed: float
    top_speed: float  # of a walk
    running_speed: float  # the most; zero for legs that cannot run
    usable_sole: complex  # half the size of the part on which the ankle holds the weight
    usable_middle: float  # how far that part's middle is ahead of the sole's centre
    standing_reach: float  # how much further ahead both ankles together may put the pressure
    tiptoe_load: float  # the share of the weight that the ankle holds out at the toes
    rolling: float  # the share of the roll from heel to toe that its ankles are up to
    waddle: float  # how far a real robot rolls towards its stance foot, to spare that hip

    def __init__(self, biped: Biped, settings: GaitSettings) -> None:
        self.biped, self.settings = biped, settings
        self._judge_steps()
        self._judge_soles()
        self._judge_rolling()
        strain = biped.weight * biped.hip_offset.imag / _torque(biped.robot, biped.roll_joint)
        weakness = (strain - settings.strong_hips) / (settings.weak_hips - settings.strong_hips)
        self.waddle = settings.waddle * clip(weakness, 0.0, 1.0)

    def _judge_steps(self) -> None:
        biped, settings, leg = self.biped, self.settings, self.biped.leg
        robot, hip, knees = biped.robot, biped.limbs.hips[0], biped.limbs.knees[0]
        hip_speed = _speed(robot, hip, settings.damped_share)
        knee_speed = sum([_speed(robot, name, settings.damped_share) for name in knees]) / len(
            knees
        )
        # The knee bends and straightens in one swing, and the hip by half as much. Slow ones get
        # somewhat lower and somewhat slower steps.
        swing_time = (1 - settings.double_support) * settings.step_time * biped.time_scale
        needed = settings.knee_per_lift * settings.lift * math.pi / swing_time
        spare = min(knee_speed, 2 * hip_speed) / needed
        slowness = math.sqrt(max(1 / (settings.speed_used * spare), 1.0))
        self.step_time = settings.step_time * biped.time_scale * slowness
        self.lift = settings.lift * leg / slowness
        self.highest_lift = min(spare * slowness * settings.lift, settings.highest_lift) * leg
        # The shortest that a leg can be, with its knee still holding the weight.
        self.knee_torque, self.knee_speed = (
            min([_torque(robot, name) for name in knees]),
            knee_speed,
        )
        knee = settings.torque_used * self.knee_torque
        lowest = math.sqrt(1 - min(knee / (biped.weight * leg / 2), 1.0) ** 2)
        # A straighter knee has further to bend for the same lift, so a slow one stays bent.
        most_crouch = clip(settings.highest_crouch - lowest, 0.0, settings.most_crouch)
        crouch = clip(settings.crouch * (slowness - 1), 0.0, most_crouch)
        self.longest_leg = (settings.extension - crouch) * leg
        short_of_dead = dead_length(robot) - settings.dead_margin * leg
        if settings.least_extension * leg < short_of_dead < self.longest_leg:
            self.longest_leg = short_of_dead
        # Long steps take low hips, which the bent knee must hold up in mid-stance.
        held = 2 * math.sqrt(max(settings.extension**2 - lowest**2, 0.0))
        self.longest_step = leg * clip(held, settings.shortest_stride, settings.longest_step)
        # Each hip turns by as much in a swing as the body does in a step.
        yaw = settings.yaw_speed_used * _speed(robot, biped.yaw_joint, settings.yaw_damped_share)
        self.turn_step = min(
            settings.turn_step, yaw * settings.turning_share * swing_time * slowness
        )
        self.reach_ahead = settings.reach_ahead * leg / slowness
        self.reach_aside = max(settings.reach_aside / slowness, settings.slow_reach_aside) * leg
        sideways = settings.torque_used * _torque(robot, biped.roll_joint)
        self.steps_aside = sideways > biped.weight * biped.width / 2
        self._judge_speed(min(hip_speed, knee_speed))
        agility = self.swing_acceleration / (settings.swing_acceleration * biped.gravity)
        spare = clip((agility - settings.sluggish) / (1 - settings.sluggish), 0.0, 1.0)
        self.cross_over = settings.cross_over * leg * (1 + spare) / 2
        self.early_arrival = settings.early_arrival * spare
        self.step_margin = max(settings.step_margin, settings.weak_margin * (1 - spare)) * leg

    def _judge_speed(self, slowest: float) -> None:
        """`slowest` is the speed of the slower of hip and knee, in rad/s."""
        biped, settings, model = self.biped, self.settings, self.biped.robot.model
        hip = biped.limbs.hips[0]
        inertia = model.dof_M0[model.joint(hip).dofadr[0]]
        self.hip_torque = _torque(biped.robot, hip)
        by_hip = settings.swing_torque_used * self.hip_torque / inertia * biped.leg
        self.swing_acceleration = float(min(by_hip, settings.swing_acceleration * biped.gravity))
        # A foot that covers two steps of length l in a time t needs an acceleration of 8 l / t².
        effort = settings.swing_effort * self.swing_acceleration
        swinging = 1 - settings.fast_double_support
        self.swing_limited_speed = swinging * math.sqrt(effort * self.longest_step / 8)
        worked = max(slowest, settings.slow_joint_effort * min(slowest, settings.slow_joint))
        self.top_speed = min(
            self.swing_limited_speed,
            settings.speed_by_joint * worked * biped.leg,
            settings.top_speed * biped.com_height / biped.time_scale,
        )
        strong = self.knee_torque >= settings.running_knee * biped.weight * biped.leg
        strong &= dead_length(biped.robot) > biped.leg  # a run needs the knee's whole range
        quick = slowest * biped.time_scale >= settings.running_joints
        self.running_speed = (strong and quick) * min(
            settings.running_swing * self.swing_acceleration * biped.time_scale,
            settings.running_stride * biped.leg / biped.time_scale,
        )
        if not (biped.flat_footed and biped.sole.imag):
            stroll = min(self.top_speed, settings.base_speed * biped.com_height / biped.time_scale)
            self.top_speed = max(settings.no_ankle_roll * self.top_speed, stroll)
            self.running_speed *= settings.no_ankle_roll

    def _judge_soles(self) -> None:
        biped, settings, ankle = self.biped, self.settings, self.biped.ankle_offset.real
        heel, toes, half_width = -biped.sole.real, biped.sole.real, biped.sole.imag
        if not biped.flat_footed:
            lengthwise = biped.robot.feet[0].polygon[:, 0]
            heel, toes, half_width = float(np.min(lengthwise)), float(np.max(lengthwise)), 0.0
        heel, toes = settings.sole_length_used * heel, settings.sole_length_used * toes
        lever = settings.torque_used * _torque(biped.robot, biped.limbs.ankles[0]) / biped.weight
        back, front = clip(ankle - lever, heel, toes), clip(ankle + lever, heel, toes)
        self.usable_sole = complex((front - back) / 2, settings.sole_width_used * half_width)
        self.usable_middle = (back + front) / 2
        # A robot with weak ankles starts with its weight ahead of what one of them could hold.
        self.standing_reach = max(min(ankle + 2 * lever, toes / 2) - front, 0.0)
        self.tiptoe_load = lever / max(toes - ankle, 1e-9)

    def _judge_rolling(self) -> None:
        """A sole turns no faster than its motor allows, or the weight on its heel turns it. Dry
        friction blurs where the pressure is, so a sticky ankle keeps it off the sole's ends."""
        biped, settings, model = self.biped, self.settings, self.biped.robot.model
        ankle, self.rolling = biped.limbs.ankles[0], 1.0
        if ankle is None:
            return
        dof, moment = model.joint(ankle).dofadr[0], biped.weight * biped.foot_length / 2
        by_weight = math.sqrt(moment / float(model.dof_M0[dof])) / 2
        rate = min(_speed(biped.robot, ankle, settings.damped_share), by_weight) * biped.time_scale
        quick = (rate - settings.flat_ankle) / (settings.rolling_ankle - settings.flat_ankle)
        free = 2 - float(model.dof_frictionloss[dof]) / (settings.sticky_ankle * moment)
        self.rolling = clip(min(quick, free), 0.0, 1.0)


def _gearing(robot: Robot, joint: str | None) -> dict[int, float]:
    """By motor, how far the joint moves for each unit of it. Loops and gears count."""
    if joint is None:
        return {}
    ratios = np.abs(mechanism_of(robot).ratios[robot.model.joint(joint).dofadr[0]]).tolist()
    return {motor: ratio for motor, ratio in enumerate(ratios) if ratio > 0.05 * max(ratios)}


def _slides(robot: Robot, joint: str | None) -> bool:
    return limbs_of(robot).sliding and joint in limbs_of(robot).knees[0]


def _torque(robot: Robot, joint: str | None) -> float:
    """For a slide, that of a knee which could push as hard however it were bent."""
    limits = [robot.torque_limits[i] / ratio for i, ratio in _gearing(robot, joint).items()]
    lever = limbs_of(robot).leg_length / 2 if _slides(robot, joint) else 1.0
    return float(min(limits, default=math.inf)) * lever


def _speed(robot: Robot, joint: str | None, damped_share: float) -> float:
    """A joint's top speed: its motors' limits, or where damping takes that share of their torque.

    For a slide, that of a knee which would lift the foot as fast.
    """
    speed = 0.0
    for motor, ratio in _gearing(robot, joint).items():
        damping = float(robot.model.joint(robot.joint_names[motor]).damping[0])
        damped = damped_share * robot.torque_limits[motor] / damping if damping else math.inf
        speed += ratio * float(min(robot.velocity_limits[motor], damped))
    if _slides(robot, joint):
        speed *= SETTINGS.knee_per_lift / limbs_of(robot).leg_length
    return speed or math.inf

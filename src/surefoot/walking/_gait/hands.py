"""Hands that hold targets while the robot walks."""

import math

import numpy as np

from surefoot._arguments import Array
from surefoot.control import Frame, Kinematics, PositionTask
from surefoot.robot import Robot
from surefoot.walking._gait.build import Build
from surefoot.walking._gait.walk import Walk

_WEIGHT = 4.0  # for lengths in legs, among the walker's other tasks
_FAR_WEIGHT = 0.2
_NEAR = 0.05  # in legs: the error at which a hand has lost half of its weight
_SLACK = 0.25  # share of the posture's frequency that is left to a busy arm
_STRETCH = 0.95  # share of the arm's length beyond which a target would pull the trunk over


class Hands:
    """A task for each hand, which rests until it is given a target."""

    def __init__(self, robot: Robot, build: Build) -> None:
        kinematics, model = Kinematics(robot), robot.model
        self.tasks: list[PositionTask] = []
        self.targets: dict[int, Array] = {}
        self.out_of_reach = False
        self._leg = build.leg
        self._shoulders: list[Frame] = []
        self._lengths: list[float] = []
        self._arms: list[np.ndarray] = []  # each driven joint's index, then its qpos and its dof
        for side, hand in zip(
            ("left", "right"), robot.hands if len(robot.hands) == 2 else (), strict=False
        ):
            # The arm turns about its second joint, where the axes of a shoulder about meet.
            chain = [kinematics.data.joint(name).xanchor for name in hand.joints]
            chain = [*chain[min(1, len(chain) - 1) :], kinematics.position(hand)]
            torso = kinematics.data.body(model.body(robot.torso).id)
            self._shoulders.append(
                Frame(robot.torso, offset=(chain[0] - torso.xpos) @ torso.xmat.reshape(3, 3))
            )
            elbow = max(math.dist(chain[0], joint) + math.dist(joint, chain[-1]) for joint in chain)
            self._lengths.append(_STRETCH * elbow)
            driven = [model.joint(name) for name in hand.joints if name in robot.joint_names]
            places = [(robot.joint_names.index(j.name), j.qposadr[0], j.dofadr[0]) for j in driven]
            self._arms.append(np.array(places, dtype=int).reshape(-1, 3).T)
            self.tasks.append(
                PositionTask(
                    hand,
                    stiffness=(5 / build.time_scale) ** 2,
                    max_speed=0.5 * build.leg / build.time_scale,
                    name=f"{side} hand",
                )
            )
        self.release(range(len(self.tasks)))

    def release(self, sides: "range | list[int]") -> None:
        for side in sides:
            self.targets.pop(side, None)
            self.tasks[side].enabled = False
        self.out_of_reach = False

    def aim(self, walk: Walk) -> None:
        """Aim each busy hand at its target, or at the nearest point that its arm can reach."""
        kinematics, self.out_of_reach = walk.kinematics, False
        for side, target in self.targets.items():
            self._slacken(walk, *self._arms[side])
            task, length = self.tasks[side], self._lengths[side]
            shoulder = np.array(kinematics._frame_state(self._shoulders[side])[:6])
            distance = math.dist(target, shoulder[:3])
            beyond = distance > length
            task.enabled = True
            task.target = (
                shoulder[:3] + (target - shoulder[:3]) * length / distance if beyond else target
            )
            task.velocity = shoulder[3:] * min(max(10 * (distance / length - 1), 0.0), 1.0)
            # A hand that is far off, as at a joint's limit, must not drag the body after it.
            error = math.dist(target, kinematics._frame_state(task.frame)[:3]) / self._leg
            task.weight = max(_WEIGHT / (1 + (error / _NEAR) ** 2), _FAR_WEIGHT) / self._leg**2
            self.out_of_reach |= beyond

    @staticmethod
    def _slacken(walk: Walk, joints: np.ndarray, qpos: np.ndarray, dofs: np.ndarray) -> None:
        """With its hand held, an arm that strove for its posture would push the body about."""
        goals, angles = walk.goals, walk.kinematics._qpos[qpos]
        goals.joints[joints] = angles + _SLACK**2 * (walk._build.posture[joints] - angles)
        goals._joint_rates[joints] = (1 - _SLACK) * walk.kinematics._qvel[dofs]

"""The term that estimates loads from the joint torques, and makes up for them."""

from collections.abc import Sequence

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.control._frames import FrameLike, frame_constants, locate
from surefoot.control._term import Constants, Setting, Term
from surefoot.robot import Foot, Hand, Robot

_ORDERS = ("enabled", "weight", "heeds", "busy", "normals", "presses", "palms", "driven")
_STUCK = 0.5  # the share of the legs' dry friction that can pass for one tipping moment


class LoadObserver(Term):
    """Give it to a controller after its known loads. `cpp/control/load_observer.cpp` explains it.

    Its owner reads and writes `numbers` in place, at the places that `place` gives.

    Args:
        robot: One with a floating base.
        pelvis: Where a load on the body is taken to act.
        height: Of the CoM, by which it scales.
    """

    __slots__ = ("_height", "_pelvis")
    _kind = "load_observer"

    def __init__(self, robot: Robot, pelvis: FrameLike, height: float) -> None:
        super().__init__("estimated loads", robot.model.nv)
        self._pelvis, self._height = pelvis, height

    @property
    def numbers(self) -> Array:
        return self._parameters

    def place(self, name: str) -> slice:
        """Of a parameter, or of one that each joint has."""
        return self._layout.own.get(name) or self._layout.column(name)

    def forget(self) -> None:
        """Drop the estimates."""
        for name in {*self._layout.own, *self._layout.item}.difference(_ORDERS):
            self._parameters[self.place(name)] = 0

    def _bind(self, setting: Setting) -> Constants:
        robot, model = setting.kinematics.robot, setting.kinematics.model
        gravity = float(np.linalg.norm(model.opt.gravity))
        legs = [model.joint(name).dofadr[0] for foot in robot.feet for name in foot.joints]
        constants: Constants = frame_constants(model, self._pelvis, "pelvis") | {
            "weight": robot.mass * gravity,
            "height": self._height,
            "frequency": np.sqrt(gravity / self._height),
            "stiction": _STUCK * float(model.dof_frictionloss[legs].sum()),
            "waist": _indices(robot, waist_joints(robot, self._pelvis)),
        }
        limbs: dict[str, Sequence[Hand | Foot]] = {"arm": robot.hands, "leg": robot.feet}
        for kind, ends in limbs.items():
            felt = len(ends) <= 2 and all(_is_plain(robot, end.joints) for end in ends)
            constants[f"{kind}s"] = len(ends) * felt
            for index, end in enumerate(ends):
                constants |= frame_constants(model, end, f"{kind}{index}")
                constants[f"{kind}{index}"] = _indices(robot, end.joints)
        return constants


def waist_joints(robot: Robot, pelvis: FrameLike) -> list[str]:
    """The driven joints between the pelvis and the torso."""
    model = robot.model
    between = _ancestry(model, locate(model, pelvis)[0])
    between ^= _ancestry(model, model.body(robot.torso).id)
    return [name for name in robot.joint_names if model.joint(name).bodyid[0] in between]


def _ancestry(model: mujoco.MjModel, body: int) -> set[int]:
    return {body} | _ancestry(model, int(model.body_parentid[body])) if body else set()


def _indices(robot: Robot, joints: Sequence[str]) -> list[int]:
    return [robot.joint_names.index(name) for name in joints]


def _is_plain(robot: Robot, joints: Sequence[str]) -> bool:
    """Whether no loop or coupling bears a share of these joints' loads."""
    model = robot.model
    if not model.neq:
        return True
    data = mujoco.MjData(model)
    data.qpos[:] = robot.stance
    mujoco.mj_fwdPosition(model, data)
    forces, pull = np.zeros(model.nv), np.zeros(data.nefc)
    pull[: data.ne] = np.sqrt(np.arange(data.ne) + 2.0)  # so that no two rows cancel
    if data.nefc:
        mujoco.mj_mulJacTVec(model, data, forces, pull)
    return all(abs(forces[model.joint(name).dofadr[0]]) < 0.01 for name in joints)

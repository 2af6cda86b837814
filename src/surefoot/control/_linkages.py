"""The closed loops and coupled joints that a robot's model declares, as constraints."""

import functools
from typing import NamedTuple

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.control._custom.tasks import CustomVelocityTask
from surefoot.control._frames import BodyIndex, Frame
from surefoot.control._joints import robot_size
from surefoot.control._kinematics import Kinematics
from surefoot.control._tasks.motion import OrientationTask, PositionTask
from surefoot.control._term import Constants, FeedbackTask, Setting, Term
from surefoot.errors import InputError
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import Poser, Robot, loose_dofs

# The mechanism itself closes a loop, so the controller only damps what opens it. A stiffness would
# fight the simulator's own give under load.
_DAMPING = 20.0  # 1/s
# A spring is stiff if the robot's weight, on this share of its size, bends it by less than 1 rad.
_SPRING_LEVER = 0.5
_CLOSED = 1e-6  # m or rad


class _Coupling(FeedbackTask):
    __slots__ = ("_constants",)
    _kind, _unit, _constrains = "coupling", "rad/s²", True

    def __init__(
        self, model: mujoco.MjModel, follower: int, leader: int, polynomial: Array, name: str
    ) -> None:
        super().__init__(name, 0, 1.0)
        self._set_gains(0.0, _DAMPING, np.inf)
        if leader < 0:  # the joint is locked
            leader, polynomial = follower, polynomial * (1, 0, 0, 0, 0)
        qpos, dof = model.jnt_qposadr[[follower, leader]], model.jnt_dofadr[[follower, leader]]
        self._constants: Constants = {
            "qpos": qpos,
            "dof": dof,
            "zero": model.qpos0[qpos],
            "polynomial": polynomial.copy(),
        }

    def _bind(self, setting: Setting) -> Constants:
        return self._constants


def model_constraints(robot: Robot) -> list[Term]:
    """One or two terms for each active equality, and one for each stiff spring."""
    model = robot.model
    terms: list[Term] = [
        _Coupling(model, joint, -1, np.zeros(5), f"{model.joint(joint).name} spring")
        for joint in _stiff_springs(robot)
    ]
    for index in map(int, np.flatnonzero(model.eq_active0)):
        kind, name = int(model.eq_type[index]), model.equality(index).name or f"equality {index}"
        if kind == mujoco.mjtEq.mjEQ_JOINT:
            terms.append(
                _Coupling(
                    model,
                    model.eq_obj1id[index],
                    model.eq_obj2id[index],
                    model.eq_data[index, :5],
                    name,
                )
            )
        elif kind in (mujoco.mjtEq.mjEQ_CONNECT, mujoco.mjtEq.mjEQ_WELD):
            terms += _loop(model, index, name)
        elif kind == mujoco.mjtEq.mjEQ_TENDON:
            parting = _TendonParting(model, index)
            terms.append(CustomVelocityTask(parting, gain=_DAMPING, unit="m/s", name=name))
        else:
            raise InputError(
                f"{name!r} is a {mujoco.mjtEq(kind).name} equality; "
                "the controller models joint, tendon, connect and weld equalities"
            )
    return terms


class Mechanism(NamedTuple):
    """What a robot's loops and couplings come to.

    Attributes:
        terms: How many `model_constraints` there are.
        rank: How many of their rows are independent, with every loop closed.
        followers: The joints that have a range and no motor, but that the motors determine.
        ratios: (nv, driven joints) every velocity for a unit of each motor's, in the stance.
    """

    terms: int
    rank: int
    followers: tuple[int, ...]
    ratios: Array


@functools.lru_cache(maxsize=8)
def mechanism_of(robot: Robot) -> Mechanism:
    model, terms, springs = robot.model, len(model_constraints(robot)), _stiff_springs(robot)
    motors = [model.joint(name).dofadr[0] for name in robot.joint_names]
    ratios = np.eye(model.nv)[:, motors]
    if terms == len(springs):
        return Mechanism(terms, terms, (), ratios)
    poser, held = Poser(model), {*model.dof_jntid[motors].tolist(), *springs}
    # A linkage loses a row at dead centre, where it is unlikely to be in both poses.
    rank = len(poser.loop_rows()) if np.abs(poser.equality_errors()).max() < _CLOSED else 0
    poser.data.qpos[:] = robot.stance
    poser.update()
    others = set(range(robot.floating, model.njnt)) - held
    determined = others - set(model.dof_jntid[loose_dofs(poser, held)].tolist())
    followers = [j for j in sorted(determined) if model.jnt_limited[j] and poser.is_scalar(j)]
    rows, passive = poser.loop_rows(), poser.dofs(others)
    ratios[passive] = -np.linalg.pinv(rows[:, passive], rcond=1e-5) @ rows[:, motors]
    return Mechanism(terms, max(rank, len(rows)) + len(springs), tuple(followers), ratios)


def _stiff_springs(robot: Robot) -> list[int]:
    """Undriven joints too stiff to steer through, which are therefore taken as rigid."""
    model = robot.model
    moment = model.body_subtreemass[0] * GRAVITY * _SPRING_LEVER * robot_size(robot)
    stiff = (model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE) & (model.jnt_stiffness > moment)
    return [
        joint for joint in np.flatnonzero(stiff).tolist() if joint not in model.actuator_trnid[:, 0]
    ]


class _TendonParting:
    """One tendon's length follows a quartic of another's, or stays as it is."""

    def __init__(self, model: mujoco.MjModel, index: int) -> None:
        self._follower, self._leader = model.eq_obj1id[index], model.eq_obj2id[index]
        self._slope = np.polynomial.Polynomial(model.eq_data[index, :5]).deriv()

    def __call__(self, kinematics: Kinematics) -> tuple[float, Array]:
        """The speed at which they part, and its Jacobian."""
        model, data, leader = kinematics.model, kinematics.data, self._leader
        row = _tendon_jacobian(model, data, self._follower)
        if leader >= 0:
            stretch = data.ten_length[leader] - model.tendon_length0[leader]
            row -= self._slope(stretch) * _tendon_jacobian(model, data, leader)
        return row @ data.qvel, row


def _tendon_jacobian(model: mujoco.MjModel, data: mujoco.MjData, tendon: int) -> Array:
    row, first = np.zeros(model.nv), model.ten_J_rowadr[tendon]
    entries = slice(first, first + model.ten_J_rownnz[tendon])
    row[model.ten_J_colind[entries]] = data.ten_J[entries]
    return row


def _loop(model: mujoco.MjModel, index: int, name: str) -> list[Term]:
    first, second, data = model.eq_obj1id[index], model.eq_obj2id[index], model.eq_data[index]
    welded = model.eq_type[index] == mujoco.mjtEq.mjEQ_WELD
    anchor = data[3:6] if welded else data[:3]
    if model.eq_objtype[index] == mujoco.mjtObj.mjOBJ_SITE:
        anchor = model.site_pos[first]
        first, second = model.site_bodyid[first], model.site_bodyid[second]
    frame, other = Frame(BodyIndex(first), offset=anchor.copy()), BodyIndex(second)
    return [
        kind(frame, relative_to=other, stiffness=0.0, damping=_DAMPING, name=name)
        for kind in ((PositionTask, OrientationTask) if welded else (PositionTask,))
    ]

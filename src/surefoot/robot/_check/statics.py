"""Whether a robot can stand still, on all its feet and on one, within its torque limits."""

from dataclasses import dataclass
from functools import partial

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.mechanics import linear_program
from surefoot.robot._parts import Foot
from surefoot.robot._recognise.diagnosis import loose_dofs
from surefoot.robot._recognise.tree import ROOT, Tree
from surefoot.robot._robot import Robot
from surefoot.robot._stance.posing import FIRM, Poser
from surefoot.robot._ties import first_least

_FRICTION = 0.5
_RAYS = np.array([[x * _FRICTION, y * _FRICTION, 1] for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1))])
_LIFT = 0.05
"""Of the free foot, as a share of the leg's length."""


@dataclass(frozen=True, kw_only=True)
class StaticTest:
    """The least effort with which a robot holds a pose.

    Attributes:
        support: What it stands on, such as "both feet".
        share: The largest torque as a share of its limit: inf where the joints'
            ranges allow no balanced pose, and 0 where no loaded joint has a limit.
        joint: The joint that needs it, if any.
        torque: N m at that joint.
    """

    support: str
    share: float
    joint: str = ""
    torque: float = 0.0


def static_tests(robot: Robot) -> tuple[StaticTest, ...]:
    poser = Poser(robot.model)
    poser.data.qpos[:] = robot.stance
    if not robot.floating:
        return (_least_effort(robot, poser, (), "its fixed base"),)
    corners = [len(foot.polygon) for foot in robot.feet]
    if not all(corners) or sum(corners) < 3:  # Nothing stands still on two points.
        return ()
    tests = [
        _least_effort(robot, poser, robot.feet, "both feet" if len(robot.feet) == 2 else "its feet")
    ]
    if not robot._limbs.obstacles:
        tests += _on_each_foot(robot, poser)
    return tuple(tests)


def _on_each_foot(robot: Robot, poser: Poser) -> list[StaticTest]:
    """The search for a pose is local, so the worse side also tries the other's, mirrored."""

    def attempt(side: int, start: Array) -> tuple[StaticTest, Array]:
        support, free = robot.feet[side], robot.feet[1 - side]
        _shift_onto(robot, poser, support, free, start)
        name = f"the {('left', 'right')[side]} foot"
        return _least_effort(robot, poser, (support,), name), poser.data.qpos.copy()

    results = [attempt(side, robot.stance) for side in (0, 1)]
    tests = [test for test, _ in results]
    worse = int(tests[1].share > tests[0].share)
    if tests[worse].share > 1.01 * tests[1 - worse].share:
        again, _ = attempt(worse, _mirrored(robot, poser, results[1 - worse][1]))
        tests[worse] = min(tests[worse], again, key=lambda test: test.share)
    return tests


def _mirrored(robot: Robot, poser: Poser, qpos: Array) -> Array:
    """Each leg's departure from the stance given to the other, and the base's reflected."""
    model, flip = poser.model, np.array([1, -1, 1])
    tree, motion = Tree(model, robot.stance), np.zeros(model.nv)
    mujoco.mj_differentiatePos(model, motion, 1, robot.stance, qpos)
    ends = [tree.body(foot.bodies[0]) for foot in robot.feet]
    hips = [tree.path(end, below=tree.common_ancestor(*ends))[0] for end in ends]
    mirrored, axes = np.zeros(model.nv), tree.data.xmat[ROOT].reshape(3, 3)
    mirrored[:6] = *(flip * motion[:3]), *(-flip * (axes @ motion[3:6]) @ axes)
    for pair in zip(*(tree.joints(*tree.subtree(hip)) for hip in hips), strict=False):
        if all(map(poser.is_scalar, pair)):
            left, right = tree.data.xaxis[list(pair)]
            sign = np.sign(flip * left @ right) * (1 if tree.slides(pair[0]) else -1)
            dofs = model.jnt_dofadr[list(pair)]
            mirrored[dofs] = sign * motion[dofs[::-1]]
    result = robot.stance.copy()
    mujoco.mj_integratePos(model, result, mirrored, 1)
    return result


def _shift_onto(robot: Robot, poser: Poser, support: Foot, free: Foot, start: Array) -> None:
    """Put the centre of mass over one sole and lift the other, leaning only if the legs must."""
    data, length = poser.data, robot._limbs.leg_length
    data.qpos[:] = robot.stance
    poser.update()
    sole, other, pelvis = (
        data.site(support.site),
        data.site(free.site),
        data.body(robot._limbs.pelvis),
    )
    place, upright, height = sole.xpos.copy(), pelvis.xmat.copy(), pelvis.xpos[2]
    lifted = other.xpos + np.array([0, 0, _LIFT * length])

    def errors(firm: float) -> Array:
        return np.r_[
            firm * (sole.xpos - place) / length,
            firm * sole.xmat[[3, 6, 7]],
            10 * (data.subtree_com[1, :2] - place[:2]) / length,
            (other.xpos - lifted) / length * [1, 1, 3],
            other.xmat[[3, 6, 7]] * [1, 1, 0.1],
            (pelvis.xmat - upright),
            0.3 * (pelvis.xpos[2] - height) / length,
        ]

    in_legs = {poser.model.joint(name).id for foot in robot.feet for name in foot.joints}
    driven = {poser.model.joint(name).id for name in robot.joint_names}
    joints = in_legs | (set(range(poser.model.njnt)) - driven)
    data.qpos[:] = start
    # A large move converges far better while the sole may give a little.
    for firm in (10, FIRM) if start is robot.stance else (FIRM,):
        poser.solve(joints, partial(errors, firm), margin=0)


def _least_effort(robot: Robot, poser: Poser, feet: tuple[Foot, ...], support: str) -> StaticTest:
    """A linear program over the torques, the contact forces and the forces in loops."""
    model, data = poser.model, poser.data
    mujoco.mj_forward(model, data)
    joints = [model.joint(name).id for name in robot.joint_names]
    rows = np.setdiff1d(np.arange(model.nv), loose_dofs(poser, set(joints)))
    motors = np.eye(model.nv)[:, model.jnt_dofadr[joints]]
    loops, contacts = poser.loop_rows().T, _contact_forces(poser, feet)
    balance = np.hstack([np.zeros((model.nv, 1)), motors, loops, contacts])[rows]
    limited = np.flatnonzero(np.isfinite(robot.torque_limits))
    shares = np.eye(balance.shape[1])[1 + limited] / robot.torque_limits[limited, None]
    largest = np.eye(balance.shape[1])[0]
    unsigned = len(joints) + loops.shape[1]
    result = linear_program(
        f"the least effort on {support}",
        largest,
        A_ub=np.vstack([shares, -shares, 0 * largest]) - largest,
        b_ub=np.zeros(2 * len(limited) + 1),
        A_eq=balance,
        b_eq=(data.qfrc_bias - data.qfrc_passive)[rows],
        bounds=[(0, None)] + [(None, None)] * unsigned + [(0, None)] * contacts.shape[1],
    )
    if result is None or result.x[0] < 1e-9:
        return StaticTest(support=support, share=np.inf if result is None else 0.0)
    prices = np.abs(result.ineqlin.marginals[:-1]).reshape(2, -1).max(axis=0)
    binding = limited[first_least(-prices, 1e-6)]
    torque = abs(float(result.x[1 + binding]))
    return StaticTest(
        support=support, share=float(result.x[0]), joint=robot.joint_names[binding], torque=torque
    )


def _contact_forces(poser: Poser, feet: tuple[Foot, ...]) -> Array:
    """(nv, n): the joint forces of each edge of the friction pyramid at each corner."""
    model, data = poser.model, poser.data
    columns, jacobian = [np.zeros((model.nv, 0))], np.zeros((3, model.nv))
    for foot in feet:
        site = data.site(foot.site)
        for corner in site.xpos + foot.polygon @ site.xmat.reshape(3, 3)[:, :2].T:
            mujoco.mj_jac(model, data, jacobian, None, corner, model.site_bodyid[site.id])
            columns.append(jacobian.T @ _RAYS.T)
    return np.hstack(columns)

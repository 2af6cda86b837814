"""The pose that a robot stands in."""

import mujoco
import numpy as np

from surefoot._arguments import Array, unknown_name
from surefoot._geometry import quaternion_of
from surefoot.errors import InputError
from surefoot.robot._findings import Findings
from surefoot.robot._overrides import Overrides
from surefoot.robot._read.motors import Motor
from surefoot.robot._recognise.layout import Layout
from surefoot.robot._recognise.poses import home_of
from surefoot.robot._recognise.tree import ROOT
from surefoot.robot._stance.arms import hang_arms
from surefoot.robot._stance.legs import Footing, stand
from surefoot.robot._stance.posing import Poser
from surefoot.robot._stance.ready_pose import ready_arms


def find_stance(
    layout: Layout,
    motors: tuple[Motor, ...],
    poses: dict[str, Array],
    overrides: Overrides,
    findings: Findings,
) -> tuple[Poser, list[Footing]]:
    """A poser in the stance, and each sole as it then meets the floor."""
    poser = Poser(layout.tree.model)
    at_home = _rest(poser, layout, poses, overrides)
    if len(layout.legs) != 2 and not at_home:
        ready_arms(poser, layout, {motor.joint: motor.torque_limit for motor in motors})
        poser.close_loops()
    if not layout.legs:
        return poser, []
    base = poser.data.qpos[:7]
    base[3:] = quaternion_of(layout.axes.T @ layout.tree.data.xmat[ROOT].reshape(3, 3))
    poser.update()
    footings = stand(poser, layout, motors, overrides, findings=Findings())
    if len(layout.legs) == 2 and layout.arms:
        hang_arms(poser, layout)
    footings = stand(poser, layout, motors, overrides, findings=findings)
    centers = np.array([footing.center(poser.data) for footing in footings])
    base[:3] -= [*centers[:, :2].mean(axis=0), centers[:, 2].min()]
    poser.update()
    return poser, footings


def _rest(poser: Poser, layout: Layout, poses: dict[str, Array], overrides: Overrides) -> bool:
    """Put every joint near its zero and inside its range, with couplings and loops closed.

    Returns whether a keyframe of the file took the place of the zero pose.
    """
    model, qpos = poser.model, poser.data.qpos
    has_loops = (model.eq_type != mujoco.mjtEq.mjEQ_JOINT).any()
    home, qpos[:] = home_of(model, poses), layout.tree.data.qpos
    # The maker's pose is best for an arm, and picks the right branch of a loop.
    at_home = home is not None and bool(has_loops or len(layout.legs) != 2)
    if at_home:
        qpos[7:] = home
    joints = range(1, model.njnt)
    for joint in joints:
        poser.place(joint, qpos[model.jnt_qposadr[joint]])
    scalars = {model.joint(joint).name: joint for joint in joints if poser.is_scalar(joint)}
    for name, position in overrides.stance.items():
        if name not in scalars:
            raise unknown_name("joint", name, scalars)
        lower, upper = poser.bounds(scalars[name], margin=0)
        if not lower <= position <= upper:
            raise InputError(
                f"the stance puts {name} at {position:g}, outside its range {lower:g} to {upper:g}"
            )
        qpos[model.jnt_qposadr[scalars[name]]] = position
        poser.held.add(scalars[name])
    poser.close_loops()
    return at_home

"""Pendulums of several links on a foot, fitted to a robot. This form is our own."""

from collections.abc import Sequence

import mujoco
import numpy as np

from surefoot._arguments import Array, unknown_name
from surefoot.errors import InputError
from surefoot.mechanics.rigid_body import _locate, _root
from surefoot.mechanics.spatial import skew

__all__ = ["fit_pendulum"]

_ALIGNED = 1e-3  # the least sum of squared cosines between a pivot's joints and one of its axes


def fit_pendulum(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    feet: Sequence[str],
    pivots: Sequence[Sequence[str]],
    *,
    planar: bool = True,
) -> mujoco.MjModel:
    """The robot as a chain of rigid links, upright as it is in `data` when all angles are zero.

    The result is a model, so all of `mechanics` and MuJoCo applies to it. Its bodies are "foot",
    which is fixed, and "link1" on. Its hinges are "pitch1" on, about the world's y; unless it is
    `planar`, each follows a "roll1" about x. Their rotors and damping are the joints' together.

    Args:
        model: The robot's.
        data: In the posture to fit, facing along x.
        feet: The frames that stand on the ground. Two legs roll as a parallelogram, not as one
            link, so for a robot's sideways motion give one foot.
        pivots: The hinges that make up each pivot, from the ground up. With the ankles and hips it
            is a double pendulum; with the shoulders too, a triple one. All others are locked.
    """
    if not len(feet) or not len(pivots) or any(isinstance(each, str) for each in (feet, *pivots)):
        raise InputError("give a list of feet, and for each pivot a list of its joints' names")
    joints = [[_hinge(model, name) for name in names] for names in pivots]
    link_of = _links(model, [_locate(model, data, foot)[0] for foot in feet], joints)
    spec = mujoco.MjSpec()
    spec.option.gravity = model.opt.gravity
    body = spec.worldbody.add_body(name="foot")
    _lump(body, model, data, link_of == 0)
    for link, pivot in enumerate(joints, start=1):
        body = body.add_body(name=f"link{link}")
        _lump(body, model, data, link_of == link)
        dofs = model.jnt_dofadr[pivot]
        for axis, name in list(enumerate(("roll", "pitch")))[planar:]:
            shares = data.xaxis[pivot, axis] ** 2
            if shares.sum() < _ALIGNED:
                raise InputError(f"none of the joints of pivot {link} can {name}")
            hinge = body.add_joint(name=f"{name}{link}", axis=np.eye(3)[axis])
            hinge.pos = shares @ data.xanchor[pivot] / shares.sum()
            hinge.armature = shares @ model.dof_armature[dofs]
            hinge.damping[0] = shares @ model.dof_damping[dofs]
    return spec.compile()


def _hinge(model: mujoco.MjModel, name: str) -> int:
    hinges = np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE)
    known = {model.joint(index).name: int(index) for index in hinges}
    if name not in known:
        raise unknown_name("hinge", name, known)
    return known[name]


def _links(model: mujoco.MjModel, feet: list[int], joints: list[list[int]]) -> np.ndarray:
    """By body: the highest pivot on its way to a foot, and one past the last for scenery."""
    beyond = len(joints) + 1
    pivot_above = np.zeros(model.nbody, dtype=int)  # between a body and its parent
    for link, pivot in enumerate(joints, start=1):
        pivot_above[model.jnt_bodyid[pivot]] = link
    link_of = np.full(model.nbody, beyond)
    link_of[feet] = 0
    bodies = [
        b for b in np.flatnonzero(model.body_rootid == _root(model)) if model.body_parentid[b]
    ]
    for body in reversed(bodies):
        parent = model.body_parentid[body]
        link_of[parent] = min(link_of[parent], max(link_of[body], pivot_above[body]))
    for body in bodies:
        parent = model.body_parentid[body]
        link_of[body] = min(link_of[body], max(link_of[parent], pivot_above[body]))
    for link in range(1, beyond):
        if not model.body_mass[link_of == link].any():
            raise InputError(f"pivot {link} carries no link: give it a joint in every planted leg")
    return link_of


def _lump(body: mujoco.MjsBody, model: mujoco.MjModel, data: mujoco.MjData, parts: Array) -> None:
    """Give `body`, whose frame is the world's, the inertia of those parts held together."""
    masses, centres = model.body_mass[parts], data.xipos[parts]
    if not masses.any():
        return
    centre, axes = masses @ centres / masses.sum(), data.ximat[parts].reshape(-1, 3, 3)
    inertia = np.einsum("bij,bj,bkj->ik", axes, model.body_inertia[parts], axes)
    for mass, arm in zip(masses, map(skew, centres - centre), strict=True):
        inertia -= mass * arm @ arm
    body.explicitinertial, body.mass, body.ipos = True, masses.sum(), centre
    body.fullinertia = inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]

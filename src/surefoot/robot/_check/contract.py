"""Checks on a compiled robot against what its file declares."""

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import norm
from surefoot.robot._findings import Findings
from surefoot.robot._read.couplings import equality_bodies
from surefoot.robot._read.inertia import TRACE
from surefoot.robot._read.spec_builder import SpecBuilder
from surefoot.robot._recognise.diagnosis import loose_dofs
from surefoot.robot._recognise.tree import ROOT, Tree
from surefoot.robot._robot import Robot
from surefoot.robot._shapes import surface_points
from surefoot.robot._stance.posing import Poser

_NOTICEABLE = 1e-3
"""Of the robot's mass times its size squared. Frames often have a smaller, token inertia."""


def check_totals(builder: SpecBuilder, tree: Tree, findings: Findings) -> None:
    """The mass and its centre, summed from the file, against the compiled model's."""
    stated = builder.totals
    center = tree.local(ROOT, tree.data.subtree_com[ROOT])
    gap = norm(center - stated.center_of_mass)
    if abs(tree.mass - stated.mass) > 1e-6 * stated.mass or gap > 1e-6:
        message = (
            f"the file's links sum to {stated.mass:.6g} kg and the compiled model to "
            f"{tree.mass:.6g} kg, with centres {1e3 * gap:.3g} mm apart. Give every link an "
            "explicit inertial, and remove compiler options that change masses."
        )
        findings.add("error", "mass-mismatch", builder.source.name, message)


def check_inertials(tree: Tree, incomplete: set[str], findings: Findings) -> None:
    """Each link's centre and spread of mass against the box round its part's shapes and joints.

    Args:
        tree: Of the model with its visual shapes.
        incomplete: Bodies that have lost a mesh.
    """
    model, data = tree.model, tree.data
    size = norm(np.ptp(data.xpos[ROOT:], axis=0))
    oversized: list[tuple[float, int, float]] = []
    for segment in tree.segments:
        bodies = tree.bodies(segment)
        geoms = np.flatnonzero(np.isin(model.geom_bodyid, bodies))
        joints = [tree.anchor(each) for each in (segment, *tree.children[segment])]
        points = np.vstack([surface_points(model, data, geoms), data.xpos[bodies], joints])
        drawn = len(geoms) > len(tree.geoms(segment)) and not incomplete & {*map(tree.name, bodies)}
        if not drawn and not tree.children[segment] and not len(geoms):
            continue  # Nothing says how far it reaches.
        local = tree.local(segment, points)
        low, high = local.min(axis=0), local.max(axis=0)
        allowed = 0.1 * norm(high - low) if drawn else max(0.5 * norm(high - low), 0.15 * size)
        reach = norm(high - low) + allowed
        for body in bodies:
            spread = model.body_inertia[body].sum() / 2  # the mass times its mean square radius
            if spread > max(model.body_mass[body] * reach**2, _NOTICEABLE * tree.mass * size**2):
                oversized.append((spread, body, norm(high - low)))
        for body in (body for body in bodies if model.body_mass[body] > 1e-3 * tree.mass):
            center = tree.local(segment, data.xipos[body])
            if (outside := norm(center - np.clip(center, low, high))) > allowed:
                message = (
                    f"its centre of mass, at {np.round(model.body_ipos[body], 4).tolist()} m, is "
                    f"{1e3 * outside:.0f} mm outside its shapes and joints. Check the inertial's "
                    "origin, its frame and its units."
                )
                findings.add("warning", "com-outside-link", tree.name(body), message)
    if oversized:
        oversized.sort(key=lambda each: -each[0])
        spread, body, across = oversized[0]
        message = (
            f"its inertia is too large for its size: that of {tree.name(body)} puts its mass "
            f"{np.sqrt(spread / max(model.body_mass[body], TRACE)):.2g} m from its centre, in a "
            f"part {across:.2g} m across. Check the units, which are kg m², and for placeholders."
        )
        names = [tree.name(body) for _, body, _ in oversized]
        findings.add("warning", "oversized-inertia", names, message)


def check_poses(builder: SpecBuilder, model: mujoco.MjModel, findings: Findings) -> None:
    if outside := _out_of_range(model, model.qpos0):
        message = "the zero pose is outside these joints' ranges. The stance is within them."
        findings.add("info", "pose-out-of-range", outside, message)
    for name, pose in builder.poses.items():
        if len(pose) == model.nq and (outside := _out_of_range(model, pose)):
            details = ", ".join(f"{joint} by {excess:.3g}" for joint, excess in outside.items())
            message = f"this keyframe is out of range: {details}. Move it, or widen the ranges."
            findings.add("warning", "pose-out-of-range", name, message)


def _out_of_range(model: mujoco.MjModel, qpos: Array) -> dict[str, float]:
    limited = model.jnt_limited.astype(bool) & (model.jnt_type != mujoco.mjtJoint.mjJNT_BALL)
    positions = qpos[model.jnt_qposadr]
    excess = np.abs(positions - np.clip(positions, *model.jnt_range.T)) * limited
    return {model.joint(joint).name: excess[joint] for joint in np.flatnonzero(excess > 1e-4)}


def check_transmissions(robot: Robot, findings: Findings) -> None:
    """Loops and couplings are listed, and so is any joint that nothing drives."""
    model, poser = robot.model, Poser(robot.model)
    poser.data.qpos[:] = robot.stance
    poser.update()
    for index in np.flatnonzero(model.eq_active0).tolist():
        first, second = model.eq_obj1id[index], model.eq_obj2id[index]
        if model.eq_type[index] == mujoco.mjtEq.mjEQ_JOINT and second >= 0:
            offset, ratio = model.eq_data[index, :2]
            message = f"it follows {model.joint(second).name}, as {ratio:g} × q + {offset:g}."
            findings.add("info", "coupled-joint", model.joint(first).name, message)
        elif len(names := [model.body(body).name for body in equality_bodies(model, index)]) > 1:
            by_tendon = model.eq_type[index] == mujoco.mjtEq.mjEQ_TENDON
            code, how = (
                ("coupled-joint", "a tendon couples it")
                if by_tendon
                else ("closed-loop", "it closes a loop")
            )
            findings.add("info", code, names[0], f"{how} with {', '.join(names[1:])}.")
    if (gap := np.abs(poser.equality_errors()).max(initial=0)) > 1e-3:
        message = (
            f"a loop or coupling stays open by {gap:.3g} m or rad in the stance, within the "
            "joints' ranges. Check its anchors or its ratio."
        )
        findings.add("warning", "open-loop", robot.name, message)
    driven = {model.joint(name).id for name in robot.joint_names}
    loose = dict.fromkeys(model.joint(j).name for j in model.dof_jntid[loose_dofs(poser, driven)])
    if loose:
        message = "no motor, loop or coupling determines these joints: they spring or swing freely."
        findings.add("info", "passive-joint", loose, message)

"""A robot's rigid segments and joints as plain quantities, for comparing one with another.

Vectors are in the world's axes with the robot upright in its zero pose, so they do not depend on
how a file orients its frames, or on how it splits a rigid part into links.
"""

from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array
from surefoot.robot._recognise.tree import Tree
from surefoot.robot._robot import Robot


@dataclass(frozen=True)
class Comparable:
    """A value, and the least difference worth telling: `floor`, or `share` of the value."""

    value: Array
    unit: str
    floor: float
    share: float = 0.0

    def differs(self, other: "Comparable") -> bool:
        first, second = (np.clip(each.value, -1e30, 1e30) for each in (self, other))
        allowed = max(self.floor, self.share * min(np.abs(first).max(), np.abs(second).max()))
        return first.shape != second.shape or bool(np.abs(first - second).max() > allowed)

    def __str__(self) -> str:
        if np.isinf(self.value).all():
            return "none"
        shown = np.where(np.abs(self.value) < self.floor / 100, 0, self.value)
        text = ", ".join(f"{number:.5g}" for number in shown)
        return f"{text if len(shown) == 1 else f'({text})'} {self.unit}".strip()


def quantity(value: object, unit: str, floor: float, share: float = 0.0) -> Comparable:
    return Comparable(np.atleast_1d(np.array(value, dtype=float)), unit, floor, share)


def segment_quantities(tree: Tree, segment: int, *, mirror: bool = False) -> dict[str, Comparable]:
    model, data, bodies = tree.model, tree.data, tree.bodies(segment)
    masses = model.body_mass[bodies]
    center = masses @ data.xipos[bodies] / max(masses.sum(), 1e-300)
    inertia = np.zeros((3, 3))
    for body, mass in zip(bodies, masses, strict=True):
        axes, arm = data.ximat[body].reshape(3, 3), data.xipos[body] - center
        inertia += axes * model.body_inertia[body] @ axes.T
        inertia += mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
    flip = np.array([1, -1 if mirror else 1, 1])
    offset = flip * (center - tree.anchor(segment)) * (masses.sum() > 1e-6)
    return {
        "mass": quantity(masses.sum(), "kg", 1e-4, 1e-3),
        "centre of mass": quantity(1e3 * offset, "mm", 0.5),
        "principal moments": quantity(np.linalg.eigvalsh(inertia), "kg m²", 1e-8, 0.01),
    }


def joint_quantities(
    robot: Robot, tree: Tree, joint: int, *, mirror: bool = False
) -> dict[str, Comparable]:
    """The axis is given one sign, whichever the file chose, and the range follows it."""
    model, data = tree.model, tree.data
    segment, dof, name = (
        tree.model.jnt_bodyid[joint],
        model.jnt_dofadr[joint],
        model.joint(joint).name,
    )
    flip = np.array([1, -1 if mirror else 1, 1])
    turns = not tree.slides(joint)
    axis = data.xaxis[joint] * flip * (-1 if mirror and turns else 1)
    sign = np.sign(axis @ [0.9, 1, 1.13]) or 1
    bounds = model.jnt_range[joint] if model.jnt_limited[joint] else np.array([-np.inf, np.inf])
    offset = flip * (data.xanchor[joint] - tree.anchor(tree.parent[segment]))
    place, effort, inertia = ("rad", "N m", "kg m²") if turns else ("m", "N", "kg")
    result = {
        "position": quantity(1e3 * offset, "mm", 0.5),
        "axis": quantity(sign * axis, "", 0.003),
        "range": quantity(np.sort(sign * bounds), place, 0.002),
        "damping": quantity(model.dof_damping[dof], f"{effort} s/{place}", 1e-6, 0.01),
        "friction": quantity(model.dof_frictionloss[dof], effort, 1e-6, 0.01),
        "rotor inertia": quantity(model.dof_armature[dof], inertia, 1e-7, 0.01),
        "motors": quantity(name in robot.joint_names, "", 0.5),
    }
    if name in robot.joint_names:
        index = robot.joint_names.index(name)
        result["torque limit"] = quantity(robot.torque_limits[index], effort, 0, 1e-3)
        result["velocity limit"] = quantity(robot.velocity_limits[index], f"{place}/s", 0, 1e-3)
    return result

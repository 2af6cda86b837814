"""Where a robot's left and right limbs are not each other's mirror image."""

from dataclasses import replace

import numpy as np

from surefoot.robot._check.segments import Comparable, joint_quantities, segment_quantities
from surefoot.robot._findings import Findings, Severity
from surefoot.robot._parts import Foot, Hand
from surefoot.robot._recognise.tree import Tree
from surefoot.robot._robot import Robot

_TOLERANCES = {
    "mass": (0.002, 0.02),
    "centre of mass": (5.0, 0.1),
    "principal moments": (1e-5, 0.2),
    "position": (1.0, 0.0),
    "axis": (0.01, 0.0),
    "range": (0.02, 0.0),
    "torque limit": (0.0, 0.02),
    "velocity limit": (0.0, 0.02),
}
"""A floor in the quantity's unit, and a share. Cables and boards do make real limbs differ."""
_REMEDY = "If the real robot is symmetric, correct one of them."


def check_symmetry(robot: Robot, tree: Tree, findings: Findings) -> None:
    if len(robot.feet) not in (2, 4, 6):
        return
    limbs: list[tuple[Foot | Hand, ...]] = [*zip(robot.feet[::2], robot.feet[1::2], strict=True)]
    for pair in [*limbs, robot.hands] if len(robot.hands) == 2 else limbs:
        ends = [tree.body(limb.bodies[0]) for limb in pair]
        left, right = (tree.path(end, below=tree.common_ancestor(*ends)) for end in ends)
        if len(tree.joints(*left)) != len(tree.joints(*right)) or len(left) != len(right):
            counts = f"{len(tree.joints(*left))} and {len(tree.joints(*right))}"
            subject = ", ".join(map(tree.name, ends))
            findings.add("warning", "asymmetry", subject, f"their limbs have {counts} joints.")
            continue
        for a, b in zip(left, right, strict=True):
            values = segment_quantities(tree, a), segment_quantities(tree, b, mirror=True)
            whole = np.count_nonzero(tree.model.body_mass[tree.bodies(a, b)] > 1e-6) > 2
            subject = f"{tree.name(a)}, {tree.name(b)}"
            _report(subject, *values, findings, ", with the links fixed to them," * bool(whole))
        pairs = zip(tree.joints(*left), tree.joints(*right), strict=True)
        for index, (a, b) in enumerate(pairs):
            values = joint_quantities(robot, tree, a), joint_quantities(robot, tree, b, mirror=True)
            if index == 0:  # Measured from a trunk whose origin need not be on the mid-plane.
                values[1]["position"].value[1] = values[0]["position"].value[1]
            _report(f"{tree.model.joint(a).name}, {tree.model.joint(b).name}", *values, findings)


def _report(
    subject: str,
    left: dict[str, Comparable],
    right: dict[str, Comparable],
    findings: Findings,
    scope: str = "",
) -> None:
    unequal = [
        name
        for name, (floor, share) in _TOLERANCES.items()
        if name in left.keys() & right.keys()
        and replace(left[name], floor=floor, share=share).differs(right[name])
    ]
    if unequal:
        slight = set(unequal) <= {"centre of mass", "principal moments"}
        severity: Severity = "info" if slight else "warning"
        details = "; ".join(f"{name} {left[name]} against {right[name]}" for name in unequal)
        message = f"left and mirrored right{scope} differ: {details}. {_REMEDY}"
        findings.add(severity, "asymmetry", subject, message)

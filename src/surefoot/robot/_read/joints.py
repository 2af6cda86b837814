"""Joint axes and ranges that MuJoCo would refuse or misread."""

import mujoco
import numpy as np

from surefoot._arguments import Array, unknown_name
from surefoot.robot._findings import Findings

_Limited = mujoco.mjtLimited
_SCALAR = (mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE)
_WIDTHS = {mujoco.mjtJoint.mjJNT_FREE: 7, mujoco.mjtJoint.mjJNT_BALL: 4}
_BOUNDLESS = 999.0
"""rad or m. A range that reaches this far both ways stands for no limit."""
_PLAY = 1e-3
"""rad or m, either side of the one position that a locked joint allows."""


def repair_joints(spec: mujoco.MjSpec, findings: Findings) -> None:
    for joint in (joint for joint in spec.joints if joint.type in _SCALAR):
        if np.linalg.norm(joint.axis) < 1e-9:
            findings.block("joint-axis", joint.name, "its axis is zero. Give it a direction.")
            joint.axis = [0, 0, 1]
        if min(joint.damping[0], joint.frictionloss, joint.armature) < 0:
            message = "its damping, friction or rotor inertia is negative; 0 is used. Correct it."
            findings.add("error", "negative-damping", joint.name, message)
            joint.damping[0] = max(joint.damping[0], 0)
            joint.frictionloss, joint.armature = max(joint.frictionloss, 0), max(joint.armature, 0)
        stated = joint.limited == _Limited.mjLIMITED_AUTO and joint.range.any()
        if stated or joint.limited == _Limited.mjLIMITED_TRUE:
            _repair_range(joint, findings)


def lock_joints(
    spec: mujoco.MjSpec, names: tuple[str, ...], poses: dict[str, Array]
) -> dict[str, Array]:
    """Make joints rigid where they are in the zero pose. Returns `poses` without them."""
    kept = [
        joint.name not in names for joint in spec.joints for _ in range(_WIDTHS.get(joint.type, 1))
    ]
    for name in dict.fromkeys(names):
        if (joint := spec.joint(name)) is None:
            raise unknown_name("joint", name, (each.name for each in spec.joints))
        users = [each for each in spec.actuators if each.target == name]
        users += [each for each in spec.sensors if each.objname == name]
        users += [
            each
            for each in spec.equalities
            if each.type == mujoco.mjtEq.mjEQ_JOINT and name in (each.name1, each.name2)
        ]
        for each in (*users, joint):
            spec.delete(each)
    return {name: pose[kept] if len(pose) == len(kept) else pose for name, pose in poses.items()}


def _repair_range(joint: mujoco.MjsJoint, findings: Findings) -> None:
    lower, upper = joint.range
    in_degrees = joint.compiler.degree and joint.type == mujoco.mjtJoint.mjJNT_HINGE
    scale = 180 / np.pi if in_degrees else 1.0
    stated = f"its range is {lower:g} to {upper:g}"
    joint.limited = _Limited.mjLIMITED_TRUE
    if lower == upper == 0 or min(-lower, upper) >= _BOUNDLESS * scale:
        message = f"{stated}, a placeholder, so it moves without limit. State the real range."
        findings.add("warning", "placeholder-limit", joint.name, message)
        joint.limited, joint.range = _Limited.mjLIMITED_FALSE, [0, 0]
    elif lower == upper:
        message = f"{stated}, which locks it. If that is meant, make it a fixed joint."
        findings.add("warning", "joint-range", joint.name, message)
        joint.range = [lower - _PLAY * scale, upper + _PLAY * scale]
    elif lower > upper:
        findings.add("error", "joint-range", joint.name, f"{stated}; the ends are swapped back.")
        joint.range = [upper, lower]
    else:
        joint.range = np.clip(joint.range, -_BOUNDLESS * scale, _BOUNDLESS * scale)

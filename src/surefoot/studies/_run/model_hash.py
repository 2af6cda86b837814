"""The hashes that identify a robot's physics."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from surefoot.robot import Robot

# All of MuJoCo's arrays count, so that one which a later version adds does too. Those that only
# concern looks are left out, as are those that it derives, which may round differently elsewhere.
_PHYSICAL = re.compile(
    "(actuator|body|dof|eq|exclude|flex|geom|hfield|jnt|pair|plugin|qpos0|qpos|site|tendon|wrap)"
    "(_.*)?|mesh_(vert|face)"
)
_LEFT_OUT = re.compile(
    ".*_(rgba|matid|group|user|castshadow|width|texcoord.*|pathadr|invweight0|M0|acc0|length0|length"
    "|aabb|rbound|bvh.*|sameframe|simple|simplenum|subtreemass)"
)
_FORMAT_1 = {
    "body": "parentid pos quat ipos iquat mass inertia",
    "jnt": "type pos axis range stiffness",
    "dof": "armature damping frictionloss",
    "geom": "type bodyid size pos quat contype conaffinity friction",
    "site": "bodyid pos quat",
    "eq": "type obj1id obj2id data",
    "exclude": "signature",
    "mesh": "vert",
}


def physics_hashes(robot: Robot) -> dict[str, str]:
    """A hash of each array and option of the model, and of what was recognised in it."""
    model = robot.model
    names = [n for n in dir(model) if _PHYSICAL.fullmatch(n) and not _LEFT_OUT.fullmatch(n)]
    arrays = {n: each for n in names if isinstance(each := getattr(model, n), np.ndarray)}
    arrays |= {f"opt.{n}": getattr(model.opt, n) for n in dir(model.opt) if not n.startswith("_")}
    arrays |= {n: getattr(robot, n) for n in ("stance", "torque_limits", "velocity_limits")}
    hashes = {name: _digest([each]) for name, each in arrays.items()}
    ends: list[Any] = [*robot.feet, *robot.hands]
    limbs = [(each.site, each.bodies, each.joints) for each in ends]
    anatomy = repr((robot.joint_names, robot.torso, limbs))
    hashes["anatomy"] = _digest([foot.polygon for foot in robot.feet], anatomy)
    return {name: each[:16] for name, each in hashes.items()}


def model_hash(robot: Robot) -> str:
    return _digest([], repr(physics_hashes(robot)))


def model_difference(stored: dict[str, Any], robot: Robot) -> str | None:
    """How the robot differs from a manifest's. Arrays that one MuJoCo alone has do not count."""
    if "physics" not in stored:
        return None if _format_1_hash(robot) == stored["sha256"] else "another model"
    now = physics_hashes(robot)
    names = [name for name, each in stored["physics"].items() if now.get(name, each) != each]
    listed = ", ".join(names[:4]) + ", ..." * (len(names) > 4)
    return f"another model, which differs in {listed}" if names else None


def _format_1_hash(robot: Robot) -> str:
    arrays = [robot.stance, robot.torque_limits, robot.velocity_limits]
    for kind, names in _FORMAT_1.items():
        arrays += [getattr(robot.model, f"{kind}_{name}") for name in names.split()]
    return _digest(arrays, "\0".join(robot.joint_names))


def _digest(arrays: Iterable[Any], text: str = "") -> str:
    """The SHA-256 of a text, and of numbers to nine decimals."""
    digest = hashlib.sha256(text.encode())
    for array in arrays:
        digest.update((np.round(np.asarray(array, dtype="<f8"), 9) + 0.0).tobytes())
    return digest.hexdigest()

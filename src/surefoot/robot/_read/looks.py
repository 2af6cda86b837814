"""Making a robot visible where its file, or what survives of it, has nothing to draw."""

import mujoco
import numpy as np

_SHOWN_GROUPS = 3
"""MuJoCo draws the geom groups below this one."""
_BONE_COLOUR = (0.62, 0.66, 0.72, 1.0)
_BONE_RADIUS = 0.07
"""As a fraction of the longest bone."""


def _rigid_parts(root: mujoco.MjsBody) -> list[list[mujoco.MjsBody]]:
    parts, pending = [], [root]
    while pending:
        part = [pending.pop()]
        for body in part:
            for child in body.bodies:
                (pending if child.joints else part).append(child)
        parts.append(part)
    return parts


def show_every_link(spec: mujoco.MjSpec) -> None:
    """Show a link's collision shapes if it has no others."""
    for part in _rigid_parts(spec.worldbody.first_body()):
        geoms = [geom for body in part for geom in body.geoms]
        if all(geom.group >= _SHOWN_GROUPS for geom in geoms):
            for geom in geoms:
                geom.group = _SHOWN_GROUPS - 1


def add_skeleton(spec: mujoco.MjSpec) -> None:
    """Draw links without any shape as bones, where there are more than compound joints explain."""
    parts = _rigid_parts(spec.worldbody.first_body())
    bare = [part for part in parts if not any(body.geoms for body in part)]
    if 4 * len(bare) > len(parts):
        _add_bones([body for part in bare for body in part])


def _add_bones(bodies: list[mujoco.MjsBody]) -> None:
    bones = [
        (body, np.array(end))
        for body in bodies
        for end in [child.pos for child in body.bodies] or [1.5 * body.ipos]
    ]
    radius = _BONE_RADIUS * max(np.linalg.norm(end) for _, end in bones)
    for body, end in bones:
        if np.linalg.norm(end) > radius / 10 > 0:
            bone = body.add_geom(type=mujoco.mjtGeom.mjGEOM_CAPSULE, fromto=[0, 0, 0, *end])
            bone.size, bone.rgba, bone.group, bone.meshname = [radius, 0, 0], _BONE_COLOUR, 2, ""
            bone.contype = bone.conaffinity = 0

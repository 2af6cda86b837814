"""Which of a robot's shapes collide: all with the floor, and with each other where it is real."""

from collections import Counter

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.robot._findings import Findings
from surefoot.robot._read.assets import collides
from surefoot.robot._recognise.tree import Tree

Pair = tuple[int, int]
_SAMPLES = 60
_WOBBLE, _STRIDE = 0.3, 0.6
"""rad. How far joints, and those of legs, are shaken about the stance to find what rubs."""


def let_all_meet_the_floor(spec: mujoco.MjSpec) -> None:
    """Make room for a default plane's bit, and leave the robot's own pairs as they are."""
    geoms = [geom for geom in spec.geoms if collides(geom)]
    if all((geom.contype | geom.conaffinity) & 1 for geom in geoms):
        return
    for geom in geoms:
        geom.contype = (geom.contype << 1 | 1) & 0x7FFFFFFF
        geom.conaffinity = geom.conaffinity << 1 & 0x7FFFFFFF


def touching(model: mujoco.MjModel, data: mujoco.MjData) -> dict[Pair, float]:
    """The depth by which each pair of bodies overlaps in `data.qpos`."""
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    depths: dict[Pair, float] = {}
    for geoms, distance in zip(data.contact.geom, data.contact.dist, strict=True):
        first, second = sorted(model.geom_bodyid[geoms].tolist())
        depths[first, second] = max(depths.get((first, second), -np.inf), -distance)
    return depths


def overlapping_by_construction(
    tree: Tree, stance: Array, *, in_legs: set[int], fixed: bool, findings: Findings
) -> tuple[tuple[str, str], ...]:
    """Pairs of bodies whose shapes overlap because they are drawn so, and must not collide.

    A convex hull fills the fork that a neighbouring link turns in, so such pairs are neighbours
    that overlap in the stance or as soon as they move, and any pair that nearly always does.
    """
    model, data = tree.model, mujoco.MjData(tree.model)
    data.qpos[:] = stance
    at_rest = touching(model, data)
    often: Counter[Pair] = Counter()
    random = np.random.default_rng(0)
    hinges = np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE)
    places = model.jnt_qposadr[hinges]
    ranges = np.where(model.jnt_limited[hinges, None], model.jnt_range[hinges], [-np.inf, np.inf])
    reach = np.where(np.isin(model.jnt_bodyid[hinges], list(in_legs)), _STRIDE, _WOBBLE)
    for _ in range(_SAMPLES):
        shaken = stance[places] + reach * random.choice([-1, -0.5, 0.5, 1], len(places))
        data.qpos[places] = np.clip(shaken, *ranges.T)
        often.update(touching(model, data).keys())
    excluded = []
    for pair in sorted(at_rest.keys() | often.keys()):
        way = tree.between(*tree.segment_of[list(pair)].tolist())
        resting = pair in at_rest and (len(way) <= 4 or often[pair] >= 0.9 * _SAMPLES)
        near = len(way) <= (3 if in_legs.issuperset(way) else 2)
        if resting or (near and _share_a_joint(tree, pair, way)):
            excluded.append(pair)
        elif at_rest.get(pair, 0) > 0:
            message = (
                f"it overlaps {tree.name(pair[1])} by {1e3 * at_rest[pair]:.1f} mm in the stance. "
                "Set `stance` to part them, or shrink their collision shapes."
            )
            findings.add("warning", "self-collision", tree.name(pair[0]), message)
    names = [(tree.name(first), tree.name(second)) for first, second in excluded]
    names += base_and_first_links(tree) if fixed else []
    if names:
        message = f"{len(names)} pair(s) of links overlap by construction, and do not collide."
        subject = [" and ".join(pair) for pair in names]
        findings.add("info", "excluded-collisions", subject, message)
    return tuple(names)


def _share_a_joint(tree: Tree, pair: Pair, way: tuple[int, ...]) -> bool:
    """Whether only a compound joint, such as an ankle or a hip, lies between two bodies."""
    segments = tree.segment_of[list(pair)].tolist()
    in_line = tree.common_ancestor(*segments) in segments
    anchors = np.array([tree.anchor(segment) for segment in way])
    compact = np.linalg.norm(np.ptp(anchors, axis=0)) < 0.1 * tree.model.stat.extent
    return bool(in_line and compact)


def base_and_first_links(tree: Tree) -> list[tuple[str, str]]:
    """MuJoCo spares a parent and its child from colliding, unless the parent is fixed."""
    root = tree.segments[0]
    owners = [
        sorted({tree.name(body) for body in tree.model.geom_bodyid[tree.geoms(*segments)]})
        for segments in ([root], tree.children[root])
    ]
    return [(base, link) for base in owners[0] for link in owners[1]]

"""Arms, hands and the torso, from geometry alone."""

from dataclasses import dataclass

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import across, norm, unit
from surefoot.errors import InputError
from surefoot.robot._recognise.legs import FoundLeg
from surefoot.robot._recognise.tree import ROOT, Chain, Tree

_MOST_ARM_JOINTS = 9
_MOST_WAIST_JOINTS = 3  # a heavy body beyond more is a head on its neck


@dataclass(frozen=True)
class FoundArm:
    """From the shoulder to the hand, whose middle is at `palm` in the zero pose's world."""

    chain: Chain
    palm: Array


def find_arms(tree: Tree, legs: list[FoundLeg], left: Array, driven: set[int]) -> list[FoundArm]:
    """The longest two like limbs that are not legs, left first; else the one long limb."""
    in_legs = {segment for leg in legs for segment in tree.subtree(leg.chain[0])}
    limbs = [limb for limb in tree.limbs() if not in_legs & set(limb)]
    if len(tree.children[ROOT]) == 1 and not legs:
        limbs.append(tree.limb(tree.children[ROOT][0]))
    chains = [_without_fingers(tree, limb, driven) for limb in limbs]
    chains = [chain for chain in chains if len(tree.joints(*chain)) >= 2]
    size = legs[0].length if legs else max(map(tree.length, limbs), default=0)
    # Fingers come in threes and more; arms come alone or in twos.
    kinds = {chain: _like_siblings(tree, chain, chains) for chain in chains}
    pairs = [pair for c, pair in kinds.items() if len(pair) == 2 and tree.length(c) > 0.35 * size]
    lone = [one for c, one in kinds.items() if len(one) == 1 and tree.length(c) > 0.5 * size]
    found = max(
        pairs or (lone if len(legs) != 2 else []), key=lambda c: tree.length(c[0]), default=[]
    )
    ordered = sorted(found, key=lambda chain: -(tree.anchor(chain[0]) + tree.tip(chain)) @ left)
    return [FoundArm(chain, _palm(tree, chain)) for chain in ordered]


def _like_siblings(tree: Tree, chain: Chain, chains: list[Chain]) -> list[Chain]:
    siblings = [other for other in chains if tree.parent[other[0]] == tree.parent[chain[0]]]
    return [other for other in siblings if tree.alike(chain, other)]


def _without_fingers(tree: Tree, limb: Chain, driven: set[int]) -> Chain:
    """A hand is where the limb forks near its end, or is last turned by a motor."""
    stations = np.linalg.norm([tree.anchor(s) - tree.tip(limb) for s in limb], axis=1)
    chain: list[int] = []
    for segment, left_to_go in zip(limb, stations, strict=True):
        if len(tree.joints(*chain, segment)) > _MOST_ARM_JOINTS:
            break
        chain.append(segment)
        if tree.forks(segment) and left_to_go < 0.45 * tree.length(limb):
            break
    while len(chain) > 3 and (
        not _turned_by_motor(tree, chain[-1], driven) or _is_jaw(tree, chain)
    ):
        chain.pop()
    return tuple(chain)


def _is_jaw(tree: Tree, chain: list[int]) -> bool:
    """Whether the last link is a light one that the link before reaches about as far as."""
    palm, jaw = chain[-2:]
    if not tree.geoms(palm) or not tree.geoms(jaw):
        return False
    pivot, along = tree.anchor(jaw), unit(tree.tip(tuple(chain)) - tree.anchor(palm))
    reaches = [((tree.points(segment) - pivot) @ along).max() for segment in (palm, jaw)]
    masses = tree.model.body_subtreemass[[palm, jaw]]
    points = tree.points(jaw)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2 - pivot
    swings = norm(across(middle, tree.data.xaxis[tree.joints(jaw)[0]])) > 0.3 * reaches[1]
    return bool(swings and reaches[0] > 0.7 * reaches[1] > 0 and masses[1] < 0.4 * masses[0])


def _turned_by_motor(tree: Tree, segment: int, driven: set[int]) -> bool:
    hinge = mujoco.mjtJoint.mjJNT_HINGE
    geared = {joint for wheel, joint in tree.pinions.items() if driven & {*tree.joints(wheel)}}
    driven = driven | geared
    return any(j in driven and tree.model.jnt_type[j] == hinge for j in tree.joints(segment))


def _palm(tree: Tree, chain: Chain) -> Array:
    """The middle of the hand; or, where the last link is a whole forearm, its far end."""
    parts = tree.subtree(chain[-1])
    points = np.vstack([tree.points(part) for part in parts])
    wrist, length = tree.anchor(chain[-1]), tree.length(chain)
    if not tree.geoms(*parts):
        frames = tree.data.xpos[tree.bodies(*parts)]
        ends = np.vstack([frames, 2 * tree.data.subtree_com[chain[-1]] - wrist])
        distances = np.linalg.norm(ends - wrist, axis=1)
        return ends[np.argmax(distances[:-1]) if distances[:-1].max() > distances[-1] / 2 else -1]
    axes = tree.data.xmat[chain[-1]].reshape(3, 3)
    local = (points - wrist) @ axes
    middle = axes @ (local.min(axis=0) + local.max(axis=0)) / 2
    reach = (points - wrist) @ unit(middle)
    if reach.max() < 0.35 * length or len(tree.joints(*chain)) > 5:
        return wrist + middle
    end = local[reach >= reach.max() - 0.12 * length]
    return wrist + axes @ (end.min(axis=0) + end.max(axis=0)) / 2


def stated_arms(tree: Tree, names: tuple[str, ...], legs: list[FoundLeg]) -> list[FoundArm]:
    """Arms that end at the named sites or bodies."""
    sites = [mujoco.mj_name2id(tree.model, mujoco.mjtObj.mjOBJ_SITE, name) for name in names]
    bodies = [
        tree.model.site_bodyid[site] if site >= 0 else tree.body(name)
        for name, site in zip(names, sites, strict=True)
    ]
    ends = [int(tree.segment_of[body]) for body in bodies]
    others = ends if len(ends) > 1 else [*ends, *(leg.chain[0] for leg in legs)]
    torso = tree.common_ancestor(*others) if len(others) > 1 else ROOT
    arms = []
    for name, site, body, end in zip(names, sites, bodies, ends, strict=True):
        if not (chain := tree.path(end, below=torso)):
            raise InputError(f"the hand {name} is not at the end of an arm of its own")
        is_frame = tree.model.body_subtreemass[body] < 1e-6
        palm = tree.data.xpos[body] if is_frame else _palm(tree, chain)
        arms.append(FoundArm(chain, tree.data.site_xpos[site] if site >= 0 else palm))
    return arms


def find_torso(tree: Tree, legs: list[FoundLeg], arms: list[FoundArm]) -> int:
    """The body that carries the arms; else the heaviest above the legs; else the base."""
    if len(arms) > 1:
        return tree.heaviest_body(tree.common_ancestor(*(arm.chain[0] for arm in arms)))
    if len(legs) != 2:
        return tree.heaviest_body(ROOT)
    in_legs = {segment for leg in legs for segment in tree.subtree(leg.chain[0])}
    trunk = [segment for segment in tree.segments if segment not in in_legs]
    pelvis = tree.common_ancestor(*(leg.chain[0] for leg in legs))
    trunk = [each for each in trunk if len(tree.between(pelvis, each)) <= _MOST_WAIST_JOINTS]
    masses = [tree.model.body_mass[tree.bodies(segment)].sum() for segment in trunk]
    above = [
        mass * (1 if tree.parent.get(s) is None else 2)
        for s, mass in zip(trunk, masses, strict=True)
    ]
    return tree.heaviest_body(trunk[int(np.argmax(above))])


def find_elbow(tree: Tree, arm: FoundArm) -> int | None:
    """The hinge nearest to halfway along the arm that bends it rather than twists it."""
    joints = tree.joints(*arm.chain)
    anchors = tree.data.xanchor[joints]
    best, elbow = 0.0, None
    for index, joint in enumerate(joints[1:], start=1):
        upper, fore = anchors[index] - anchors[0], arm.palm - anchors[index]
        lever = norm(across(fore, tree.data.xaxis[joint]))
        score = min(norm(upper), lever) * (abs(unit(upper) @ tree.data.xaxis[joint]) < 0.8)
        if score > best:
            best, elbow = score, joint
    return elbow

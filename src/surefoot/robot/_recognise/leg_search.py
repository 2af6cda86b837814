"""Which limbs are legs, and which way is up, from geometry alone."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import across, norm, unit
from surefoot.robot._recognise.tree import ROOT, Chain, Tree

_Z = np.array([0.0, 0, 1])
PARALLEL = 0.8
"""The cosine above which a joint's axis counts as lying along a direction."""


@dataclass(frozen=True)
class LegSet:
    chains: tuple[Chain, ...]
    up: Array


def find_legs(tree: Tree, up: Array | None) -> LegSet | None:
    """Legs are like limbs, a fair share of the robot, that reach lower than anything else.

    Args:
        up: The direction that the user states, if any.
    """
    limbs = [limb for limb in tree.limbs() if len(tree.joints(*limb)) >= 2]
    if many := _many_legs(tree, limbs, _Z if up is None else up):
        return many
    pairs = [
        pair
        for pair in combinations(limbs, 2)
        if tree.parent[pair[0][0]] == tree.parent[pair[1][0]] and tree.alike(*pair)
    ]
    scored = []
    for pair in pairs:
        pair_up = up_from_legs(tree, pair) if up is None else up
        upright = up is not None or pair_up @ _Z > 0.999
        believable = upright or _unmistakable(tree, pair, pair_up) or _has_arms(tree, pair, pairs)
        if believable and _could_stand(tree, pair, pair_up):
            size = tree.model.body_subtreemass[pair[0][0]] * tree.length(pair[0])
            scored.append((size * (3 if upright else 1), LegSet(pair, pair_up)))
    return max(scored, key=lambda each: each[0])[1] if scored else None


def _has_arms(tree: Tree, legs: tuple[Chain, Chain], pairs: list[tuple[Chain, Chain]]) -> bool:
    """Whether there is a second, lighter pair of long limbs, as only a humanoid has."""
    inside = {segment for leg in legs for segment in tree.subtree(leg[0])}
    mass = tree.model.body_subtreemass
    return any(
        arm[0] not in inside
        and len(tree.joints(*arm)) >= 3
        and tree.length(arm) > 0.5 * tree.length(legs[0])
        and mass[arm[0]] < 0.8 * mass[legs[0][0]]
        for arm, _ in pairs
    )


def _many_legs(tree: Tree, limbs: list[Chain], up: Array) -> LegSet | None:
    """Four or more, level with each other, round the centre of mass."""
    for first in sorted(limbs, key=lambda limb: -tree.length(limb)):
        length, height = tree.length(first), tree.tip(first) @ up
        like = [
            limb
            for limb in limbs
            if tree.alike(first, limb) and abs(tree.tip(limb) @ up - height) < 0.15 * length
        ]
        like = [limb for limb in like if not any(limb[0] in other[1:] for other in like)]
        if len(like) < 4 or len(like) % 2 or not _is_lowest(tree, like, up):
            continue
        hips = np.array([tree.anchor(limb[0]) for limb in like])
        spread = np.linalg.svd([across(hip - hips.mean(axis=0), up) for hip in hips])[1]
        hangs = (hips @ up).mean() - height > 0.15 * length
        if hangs and spread[1] > 0.1 * length and np.ptp(hips @ up) < 0.3 * length:
            return LegSet(tuple(like), up)
    return None


def _is_lowest(tree: Tree, legs: list[Chain], up: Array) -> bool:
    """By joints and masses, not shapes: files have stand-in shapes of absurd sizes."""
    inside = {segment for leg in legs for segment in tree.subtree(leg[0])}
    bodies = tree.bodies(*(segment for segment in tree.segments if segment not in inside))
    heavy = [body for body in bodies if tree.model.body_mass[body] > 1e-3 * tree.mass]
    share = sum(tree.model.body_subtreemass[leg[0]] for leg in legs) / tree.mass
    feet = max(tree.tip(leg) @ up for leg in legs)
    rest = (tree.data.xipos[heavy] @ up).min(initial=np.inf)
    return bool(share > 0.08 and rest > feet + 0.1 * tree.length(legs[0]))


def _could_stand(tree: Tree, pair: tuple[Chain, Chain], up: Array) -> bool:
    length = tree.length(pair[0])
    drops = [float((tree.anchor(leg[0]) - tree.tip(leg)) @ up) for leg in pair]
    level = abs(float((tree.tip(pair[0]) - tree.tip(pair[1])) @ up)) < 0.2 * length
    return (
        min(len(tree.joints(*leg)) for leg in pair) >= 3
        and min(drops) > 0.45 * length
        and level
        and _is_lowest(tree, list(pair), up)
        and not _is_arm(tree, pair[0])
    )


def _twists_near_end(tree: Tree, limb: Chain) -> int:
    """How many joints in the outer half turn about the limb's own direction."""
    stations, joints = tree.stations(limb), tree.joints(*limb)
    outer = [j for j, at in zip(joints, stations, strict=False) if at > 0.5 * stations[-1]]
    inner = [j for j in joints if j not in outer]
    along = unit(tree.tip(limb) - tree.data.xanchor[inner[-1]])
    return sum(abs(tree.data.xaxis[joint] @ along) > 0.9 for joint in outer)


def _is_arm(tree: Tree, limb: Chain) -> bool:
    """A wrist that twists, and either fingers or a last joint that twists too."""
    has_fingers = any(map(tree.forks, limb[len(limb) // 2 :]))
    return _twists_near_end(tree, limb) + has_fingers >= 2


def _unmistakable(tree: Tree, pair: tuple[Chain, Chain], up: Array) -> bool:
    """What it takes to believe that the file's robot is not z-up: hips, knees and ankles."""
    leg, side = pair[0], sideways(tree, pair)
    joints = tree.joints(*leg)
    hips = (tree.anchor(pair[0][0]) + tree.anchor(pair[1][0])) / 2
    lean = norm(across(tree.data.subtree_com[ROOT] - hips, up))
    pitches = np.abs(tree.data.xaxis[joints] @ side) > PARALLEL
    return bool(
        5 <= len(joints) <= 8
        and pitches.sum() >= 3
        and lean < 0.2 * tree.length(leg)
        and not _twists_near_end(tree, leg)
    )


def sideways(tree: Tree, pair: tuple[Chain, ...]) -> Array:
    """From the second leg to the first: the normal of their mirror plane."""
    first, second = (tree.data.xanchor[tree.joints(*leg)] for leg in pair)
    count = min(len(first), len(second))
    gaps = first[:count] - second[:count]
    guess = unit(gaps.sum(axis=0)) if norm(gaps.sum(axis=0)) > 1e-9 else np.array([0.0, 1, 0])
    # Makers' files are a millimetre lopsided, and their frames and axes are exact.
    side = _snapped(guess, [*tree.data.xaxis[tree.joints(*pair[0])], *np.eye(3)], degrees=2)
    return _snapped(side, list(np.eye(3)), degrees=0.3)


def up_from_legs(tree: Tree, pair: tuple[Chain, ...]) -> Array:
    """The file's z if the legs allow it; else the nearest axis of the file, or of a joint."""
    side = sideways(tree, pair)
    anchors = tree.data.xanchor[tree.joints(*pair[0])]
    to_ankle = anchors[0] - anchors[-1]
    has_ankle = norm(to_ankle) > 0.65 * tree.length(pair[0])
    along = unit(across(to_ankle if has_ankle else anchors[0] - tree.tip(pair[0]), side))
    squarely = np.abs(side).max() == 1
    if squarely and side @ _Z == 0 and along @ _Z > 0.7:
        return _Z
    axes = tree.data.xaxis[tree.joints(*pair[0])]
    square = [axis for axis in (*np.eye(3) * squarely, *axes[::-1]) if abs(axis @ side) < 0.02]
    up = _snapped(along, [unit(np.cross(axis, side)) for axis in square], degrees=15)
    return _snapped(up, [_Z], degrees=0.3)


def _snapped(direction: Array, candidates: list[Array], *, degrees: float) -> Array:
    """The first candidate, or its opposite, within `degrees` of `direction`; else `direction`."""
    for candidate in candidates:
        if abs(cosine := candidate @ direction) > np.cos(np.radians(degrees)):
            return candidate * np.sign(cosine)
    return direction

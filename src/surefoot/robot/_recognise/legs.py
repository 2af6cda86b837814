"""A leg's hip, knee, ankle and sole, and the direction that a robot faces."""

from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray

from surefoot._arguments import Array
from surefoot._geometry import across, frame_of, norm, unit
from surefoot.errors import InputError
from surefoot.robot._overrides import Overrides
from surefoot.robot._recognise.leg_search import PARALLEL, LegSet, sideways
from surefoot.robot._recognise.soles import Sole, find_sole, lowest_point, sole_of_points
from surefoot.robot._recognise.tree import Chain, Tree
from surefoot.robot._shapes import surface_points
from surefoot.robot._ties import first_least

_BENDS = np.linspace(-np.pi, np.pi, 361)
"""rad. Total turns of a leg's knees from the zero pose, about the sideways axis."""


@dataclass(frozen=True)
class FoundLeg:
    """Joints are ids, and lengths are seen from the side, in metres.

    Attributes:
        chain: Segments from the hip to the foot, without any toe.
        ankle: `None` for a leg that ends in its shank.
        knees: One joint, two for a rolling knee, or none.
        knee_signs: +1 for each knee whose axis points to the robot's left.
        lengths: Hip to ankle at each of the total bends `bends`, which the knees' ranges allow.
        straight_bend: The bend at which the leg would be straight, allowed or not.
        slider: The joint that lengthens a leg without a knee, if there is one.
    """

    chain: Chain
    sole: Sole
    hip: int
    ankle: int | None
    knees: tuple[int, ...]
    knee_signs: Array
    bends: Array
    lengths: Array
    straight_bend: float
    slider: int | None = None

    @property
    def length(self) -> float:
        return float(self.lengths.max())

    @property
    def knee_side(self) -> int:
        """+1 if the knee can only point forward, -1 if only backward, else 0."""
        forward, backward = self.bends[-1] - self.straight_bend, self.straight_bend - self.bends[0]
        if abs(forward - backward) > 0.3 and min(forward, backward) < 1.2:
            return int(np.sign(forward - backward))
        return -int(np.sign(self.straight_bend)) if abs(self.straight_bend) > 0.4 else 0


def describe_legs(tree: Tree, found: LegSet, overrides: Overrides) -> tuple[list[FoundLeg], Array]:
    """The legs, left before right and front before hind, and the axes forward, left and up."""
    up = found.up
    if overrides.forward is not None:
        forward = across(np.array(overrides.forward), up)
        if norm(forward) < 1e-6:
            raise InputError("the override forward must not be parallel to up")
    elif len(found.chains) == 2:
        forward = np.cross(sideways(tree, found.chains), up)
    else:
        forward = np.eye(3)[0 if abs(up[0]) < 0.9 else 1]
    axes = frame_of(forward, up)
    legs = [_leg(tree, chain, axes, overrides) for chain in found.chains]
    if overrides.forward is None and len(legs) == 2 and _faces_backward(tree, legs, axes):
        axes = frame_of(-forward, up)
        legs = [_leg(tree, chain, axes, overrides) for chain in found.chains]

    def place(leg: FoundLeg) -> tuple[float, float]:
        ahead = tree.anchor(leg.chain[0]) @ axes[:, 0] / leg.length if len(legs) > 2 else 0
        return -round(float(ahead), 1), -float(
            (leg.sole.center + tree.anchor(leg.chain[0])) @ axes[:, 1]
        )

    return legs if overrides.feet else sorted(legs, key=place), axes


def _faces_backward(tree: Tree, legs: list[FoundLeg], axes: Array) -> bool:
    """A vote. Toes and knees together outweigh the convention that x is forward; neither alone."""
    votes = 1.5 * np.sign(axes[0, 0]) * (abs(axes[0, 0]) > 0.999 and axes[2, 2] > 0.999)
    for leg in legs:
        votes += 0.45 * leg.knee_side
        if leg.ankle is not None and len(leg.sole.polygon) > 1:
            ahead = (leg.sole.center - tree.data.xanchor[leg.ankle]) @ leg.sole.axes[:, 0]
            if abs(ahead) > 0.03 * np.ptp(leg.sole.polygon[:, 0]):
                votes += 0.55 * np.sign(ahead)
    return bool(votes < 0)


def _leg(tree: Tree, chain: Chain, axes: Array, overrides: Overrides) -> FoundLeg:
    if not overrides.feet:
        chain = _without_toes(tree, chain, axes)
    model, data, left = tree.model, tree.data, axes[:, 1]
    joints = np.array(tree.joints(*chain))
    # Seen from the side, since sideways offsets at the hip say nothing of where the knee is.
    profile = np.vstack([data.xanchor[joints], tree.tip(chain)]) @ axes[:, [0, 2]]
    stations = np.r_[0, np.cumsum(np.linalg.norm(np.diff(profile, axis=0), axis=1))]
    # A long foot, or one known only by its centre of mass, must not make the ankle a knee.
    whole = min(stations[-1], 1.15 * stations[-2]) if len(joints) > 4 else stations[-1]
    place = stations[:-1] / max(whole, 1e-9)
    hinges = model.jnt_type[joints] == mujoco.mjtJoint.mjJNT_HINGE
    pitch = hinges * np.abs(data.xaxis[joints] @ left)
    is_knee = (pitch > PARALLEL) & (place > 0.33) & (place < 0.7)
    above, below = place <= 0.33, place >= 0.7
    hip = int(joints[first_least(-pitch * above)])
    ankle = int(joints[first_least(-(1 + pitch) * below)]) if below.any() else None
    sole = _sole(tree, chain, axes, ankle is not None, overrides)
    knees = joints[is_knee]
    signs = np.sign(data.xaxis[knees] @ left)
    end = sole.center if ankle is None else data.xanchor[ankle]
    corners = np.vstack([data.xanchor[[hip, *knees]], end]) @ axes[:, [0, 2]]
    lengths = _lengths(corners)
    allowed = _allowed_bends(tree, knees, signs)
    # Two knees are straight again a whole turn later, so the nearest maximum is the one.
    straight = float(_BENDS[np.argmax(lengths - 1e-6 * np.abs(_BENDS))])
    along = data.xaxis[joints] @ unit(end - data.xanchor[hip]) * list(map(tree.slides, joints))
    slider = None
    if not len(knees) and np.abs(along).max() > PARALLEL:
        index = int(np.abs(along).argmax())
        slider = int(joints[index])
        lengths += np.max(along[index] * _room(tree, joints[[index]], 0.1 * lengths.max()))
    return FoundLeg(
        chain,
        sole,
        hip,
        ankle,
        tuple(knees.tolist()),
        signs,
        _BENDS[allowed],
        lengths[allowed],
        straight,
        slider,
    )


def _lengths(corners: Array) -> Array:
    """The distance between the ends of a planar chain, for each bend shared among its corners."""
    links = np.diff(corners, axis=0) @ [1, 1j]
    shares = np.arange(len(links)) / max(len(links) - 1, 1)
    return np.maximum(np.abs(np.exp(-1j * np.outer(_BENDS, shares)) @ links), 1e-9)


def _room(tree: Tree, joints: NDArray[np.intp], unlimited: float) -> Array:
    """(joints, 2): how far each can move, down and up."""
    model = tree.model
    room = model.jnt_range[joints] - tree.data.qpos[model.jnt_qposadr[joints], None]
    room[~model.jnt_limited[joints].astype(bool)] = -unlimited, unlimited
    return room


def _allowed_bends(tree: Tree, knees: NDArray[np.intp], signs: Array) -> NDArray[np.bool]:
    room = _room(tree, knees, np.pi)
    lower, upper = np.sort(room * signs[:, None], axis=1).sum(axis=0)
    outside = np.maximum(np.maximum(lower - _BENDS, _BENDS - upper), 0)
    return outside <= outside.min() + 1e-9


def _without_toes(tree: Tree, chain: Chain, axes: Array) -> Chain:
    """A toe hinges ahead of a foot that itself reaches the floor."""
    forward, left, up = axes.T
    while len(tree.joints(*chain)) > 5:
        foot, toe, length = chain[-2], chain[-1], tree.length(chain)
        ahead = abs((tree.anchor(toe) - tree.anchor(foot)) @ forward)
        drop = (tree.anchor(foot) - tree.anchor(toe)) @ up
        gap = (tree.points(foot) @ up).min() - (tree.points(toe) @ up).min()
        hinged = abs(tree.data.xaxis[tree.joints(toe)[0]] @ left) > PARALLEL
        reaches = gap < 0.02 * length or not tree.geoms(toe)
        if not (hinged and reaches and ahead > 0.06 * length and drop < 0.2 * length):
            break
        chain = chain[:-1]
    return chain


def _sole(tree: Tree, chain: Chain, axes: Array, has_ankle: bool, overrides: Overrides) -> Sole:
    foot, length, up = chain[-1], tree.length(chain), axes[:, 2]
    for name, corners in overrides.soles.items():
        if tree.segment_of[body := tree.body(name)] == foot:
            points = np.array(corners) @ tree.data.xmat[body].reshape(3, 3).T + tree.data.xpos[body]
            _, spread, directions = np.linalg.svd(points - points.mean(axis=0))
            flat = len(points) > 2 and spread[1] > 1e-6 and abs(directions[2] @ up) > 0.1
            normal = unit(directions[2] * (directions[2] @ up)) if flat else up
            return sole_of_points(points, frame_of(axes[:, 0], normal), length)
    if not has_ankle and (geoms := tree.geoms(foot)):
        return lowest_point(surface_points(tree.model, tree.data, geoms, -up), axes)
    return find_sole(tree, foot, length, axes[:, 0], up)

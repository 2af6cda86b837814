"""Everything that is recognised in a model's zero pose: legs, arms, torso and directions."""

from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import unit
from surefoot.errors import InputError
from surefoot.robot._overrides import Overrides
from surefoot.robot._recognise.arms import FoundArm, find_arms, find_torso, stated_arms
from surefoot.robot._recognise.leg_search import LegSet, find_legs, up_from_legs
from surefoot.robot._recognise.legs import FoundLeg, describe_legs
from surefoot.robot._recognise.tree import ROOT, Tree


@dataclass(frozen=True)
class Layout:
    """The parts of a robot, as ids and positions in `tree`.

    Attributes:
        axes: Columns forward, left and up.
        pelvis: The segment where the legs meet.
        torso: A body.
        driven: The joints that have motors.
    """

    tree: Tree
    axes: Array
    legs: list[FoundLeg]
    arms: list[FoundArm]
    pelvis: int
    torso: int
    driven: set[int]


def recognise(tree: Tree, driven: set[int], overrides: Overrides) -> Layout:
    found = _leg_set(tree, overrides)
    legs, axes = describe_legs(tree, found, overrides) if found else ([], np.eye(3))
    if overrides.hands is None:
        arms = find_arms(tree, legs, axes[:, 1], driven)
    else:
        arms = stated_arms(tree, overrides.hands, legs)
    for name in overrides.soles:
        if tree.segment_of[tree.body(name)] not in (leg.chain[-1] for leg in legs):
            raise InputError(f"the override soles names {name}, which is not a foot. Set feet too.")
    pelvis = tree.common_ancestor(*(leg.chain[0] for leg in legs)) if len(legs) > 1 else ROOT
    torso = tree.body(overrides.torso) if overrides.torso else find_torso(tree, legs, arms)
    return Layout(tree, axes, legs, arms, pelvis, torso, driven)


def _leg_set(tree: Tree, overrides: Overrides) -> LegSet | None:
    up = None if overrides.up is None else unit(np.array(overrides.up))
    if overrides.feet is None:
        return find_legs(tree, up)
    if not overrides.feet:
        return None
    ends = [int(tree.segment_of[tree.body(name)]) for name in overrides.feet]
    chains = []
    for index, end in enumerate(ends):
        forks = [tree.common_ancestor(end, other) for other in ends[:index] + ends[index + 1 :]]
        chains.append(tree.path(end, below=max(forks, default=ROOT)))
        if not chains[-1]:
            raise InputError(f"the foot {overrides.feet[index]} does not end a leg of its own")
    if up is None:
        up = up_from_legs(tree, tuple(chains)) if len(chains) == 2 else np.array([0.0, 0, 1])
    return LegSet(tuple(chains), up)

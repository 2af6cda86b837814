"""Why a robot cannot walk, where its structure says so."""

import json

import mujoco
import numpy as np

from surefoot.robot._overrides import Overrides
from surefoot.robot._recognise.layout import Layout
from surefoot.robot._recognise.legs import FoundLeg
from surefoot.robot._shapes import surface_points
from surefoot.robot._stance.posing import Indices, Poser

_FEWEST_LEG_JOINTS = 5
_MOST_PLAY = 0.1
"""rad. A range narrower than this is a gear's backlash."""
_LEAST_BEND = 0.15
"""rad from straight. The tallest stance that is ever sought bends the knees three times as far."""


def obstacles_to_walking(
    layout: Layout, poser: Poser, overrides: Overrides, *, floating: bool, level: bool
) -> list[str]:
    """Clauses that each complete "it cannot walk because ..."."""
    legs = layout.legs
    if not legs:
        fixed = "" if floating else ", and its base is fixed"
        return [f"no legs were found{fixed} (if it has two, name them in the override `feet`)"]
    if len(legs) != 2:
        return [f"it has {len(legs)} leg(s), and walking and balancing need exactly two"]
    if not floating:
        return ["its base is fixed, or moves on a rig, where a walker's is free"]
    reasons = [_sole_fault(layout, leg) for leg in legs]
    reasons = [next(filter(None, reasons), ""), _leg_fault(layout, poser)]
    if level:
        reasons.append(_floor_fault(layout, poser))
        if not (overrides.leg_extension or overrides.stance):
            reasons.append(_knee_fault(layout, poser))
    else:
        reasons.append(
            "no upright stance was found within its joints' ranges with both soles flat, side by "
            "side under its centre of mass"
        )
    return [reason for reason in reasons if reason]


def _sole_fault(layout: Layout, leg: FoundLeg) -> str:
    feet = " and ".join(layout.tree.name(each.chain[-1]) for each in layout.legs)
    polygon = leg.sole.polygon
    if len(polygon) == 0:
        return (
            f"its feet ({feet}) have no collision shapes, so there is no sole to stand on "
            "(add them to the file, or give the corners in the override `soles`)"
        )
    lengthwise = len(polygon) == 2 and np.ptp(polygon[:, 1]) < 0.2 * np.ptp(polygon[:, 0])
    if len(polygon) > 2 or lengthwise:
        return ""
    return (
        f"its soles ({feet}) are {'points' if len(polygon) == 1 else 'lines that lie crosswise'}, "
        "and the walker needs a heel and toes to press on (if the real ones have them, give the "
        "corners in the override `soles`)"
    )


def _leg_fault(layout: Layout, poser: Poser) -> str:
    model, tree = poser.model, layout.tree
    joints = [joint for leg in layout.legs for joint in tree.joints(*leg.chain)]
    moving = model.dof_jntid[loose_dofs(poser, layout.driven)]
    if loose := [model.joint(joint).name for joint in joints if joint in moving]:
        return (
            f"its legs bend at joints that no motor determines ({', '.join(loose)}), whether "
            "sprung or free, and the walker needs legs that its motors hold rigid "
            f"({_locking(layout, moving)})"
        )
    fewest = min(len(poser.dofs(tree.joints(*leg.chain))) for leg in layout.legs)
    if fewest < _FEWEST_LEG_JOINTS:
        return f"a leg has {fewest} joints, and placing a foot takes at least {_FEWEST_LEG_JOINTS}"
    if not all(leg.knees or leg.slider is not None for leg in layout.legs):
        return "no knee or slide was found that shortens its legs, to lift a foot (check `feet`)"
    return ""


def _locking(layout: Layout, loose: Indices) -> str:
    """The remedy for loose legs. Springs and play are the joints that barely move anyway."""
    tree, model = layout.tree, layout.tree.model
    in_legs = tree.joints(*(each for leg in layout.legs for each in tree.subtree(leg.chain[0])))
    play = model.jnt_limited.astype(bool) & (np.ptp(model.jnt_range, axis=1) < _MOST_PLAY)
    names = [
        model.joint(j).name for j in in_legs if j in loose and (play[j] or model.jnt_stiffness[j])
    ]
    if not names:
        return "give them motors, close their loops, or name them in the override `locked_joints`"
    return f"to take its springs and play as rigid, set `locked_joints` to {json.dumps(names)}"


def loose_dofs(poser: Poser, driven: set[int]) -> Indices:
    """The passive degrees of freedom that can move while every motor is locked."""
    jointed = np.flatnonzero(poser.model.jnt_type != mujoco.mjtJoint.mjJNT_FREE)
    passive = poser.dofs(set(jointed.tolist()) - driven)
    jacobian = poser.loop_rows()[:, passive]
    freedom = np.eye(len(passive)) - np.linalg.pinv(jacobian, rcond=1e-5) @ jacobian
    return passive[np.diag(freedom) > 1e-3]


def _knee_fault(layout: Layout, poser: Poser) -> str:
    model, angles = poser.model, poser.data.qpos - layout.tree.data.qpos
    knees = [knee for leg in layout.legs for knee in leg.knees]
    bends = [
        abs(angles[model.jnt_qposadr[list(leg.knees)]] @ leg.knee_signs - leg.straight_bend)
        for leg in layout.legs
    ]
    if not knees or not set(knees) <= layout.driven or max(bends) > _LEAST_BEND:
        return ""
    return (
        f"its knees ({', '.join(model.joint(knee).name for knee in knees)}) cannot bend while it "
        "stands upright on flat soles (check the ranges of its hips, knees and ankles)"
    )


def _floor_fault(layout: Layout, poser: Poser) -> str:
    tree = layout.tree
    feet = {segment for leg in layout.legs for segment in tree.subtree(leg.chain[-1])}
    for geom in tree.geoms(*(segment for segment in tree.segments if segment not in feet)):
        lowest = surface_points(tree.model, poser.data, [geom], np.array([0.0, 0, -1]))[:, 2].min()
        if lowest < -1e-3 * layout.legs[0].length:
            name = tree.name(tree.model.geom_bodyid[geom])
            return f"a collision shape of {name} reaches {-1e3 * lowest:.0f} mm below its soles"
    return ""

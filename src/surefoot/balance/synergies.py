"""Synergies: whole-body motions of one parameter, θ̇ = s(q) u̇. These forms are our own."""

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, unknown_name
from surefoot.errors import InputError
from surefoot.mechanics import joint_room, loose_motions, rigid_body
from surefoot.mechanics.chains import linkage_constraints
from surefoot.mechanics.inverse_kinematics import prioritised_velocity
from surefoot.mechanics.momentum import centroidal
from surefoot.robot import Robot

__all__ = ["SYNERGIES", "synergy"]

SYNERGIES = ("ankle", "lateral-ankle", "hip", "load", "lift-leg", "twist")
"""The synergies' names."""

_SIDEWAYS = ("lateral-ankle", "load", "lift-leg")
_OUTWARDS = 0.7  # how far a lifted foot moves out for each metre that it rises
_NEAR_STOP = 0.5  # rad: "twist" spares a joint that is nearer than this to an end of its range


def synergy(robot: Robot, data: mujoco.MjData, name: str, *, lifted: int = 1) -> Array:
    """s(q), (nv,): the velocity of a synergy at u̇ = 1, in the posture that `data` holds.

    It keeps the planted feet still, and so does any sum of synergies. Directions are those of the
    planted feet.

    Args:
        robot: A biped.
        data: From `rigid_body.evaluate(robot.model, qpos)`.
        name: One of these, with what u measures:

            - "ankle": the body leans as one; the CoM's advance in m.
            - "lateral-ankle", "load": hips and ankles move as a parallelogram; its shift to the
              left in m. "load" is the same motion, carried on until one foot bears all.
            - "hip": the trunk bows over a still CoM; its pitch in rad.
            - "lift-leg": a foot swings up and out under a still CoM; its height in m.
            - "twist": the torso turns left while the arms keep L_z zero; its yaw in rad.
        lifted: The index of the foot that "lift-leg" lifts.
    """
    if name not in SYNERGIES:
        raise unknown_name("synergy", name, SYNERGIES)
    _require_biped(robot)
    if name in _SIDEWAYS and min(len(foot.joints) for foot in robot.feet) < 6:
        raise InputError(
            f"the {name} synergy needs six joints in each leg, which {robot.name} lacks"
        )
    if lifted not in (0, 1):
        raise InputError(f"lifted must be 0 for the left foot or 1 for the right, not {lifted!r}")
    model = robot.model
    feet = [rigid_body.jacobian(model, data, foot.site) for foot in robot.feet]
    forward, left, up = rigid_body.pose(model, data, robot.feet[1 - lifted].site)[1].T
    terms = centroidal(model, data)
    com = np.array([forward, left, up]) @ terms.matrix[:3] / terms.mass
    spin = rigid_body.jacobian(model, data, robot.torso)[3:]

    def joints(names: list[str]) -> Array:
        return np.eye(model.nv)[[model.joint(name).dofadr[0] for name in names]]

    def still(*blocks: Array) -> tuple[Array, Array]:
        return np.vstack(blocks), np.zeros(sum(map(len, blocks)))

    legs = [joint for foot in robot.feet for joint in foot.joints]
    upper = joints([joint for joint in robot.joint_names if joint not in legs])
    # A leg ends in a two-axis ankle, and starts with a three-axis hip.
    above_ankles = joints([joint for foot in robot.feet for joint in foot.joints[:-2]])
    knees = joints([joint for foot in robot.feet for joint in foot.joints[3:-2]])
    loose = loose_motions(model, data, [foot.site for foot in robot.feet])
    linkage = np.vstack([linkage_constraints(model, data)[0], loose])
    planted = still(linkage, *feet)
    tasks: list[tuple[ArrayLike, ArrayLike]]
    if name == "ankle":
        tasks = [planted, still(upper), (com[:2], (1, 0)), still(above_ankles)]
    elif name == "hip":
        tasks = [planted, still(upper, com[:2]), (spin, left), still(knees)]
    elif name == "twist":
        tasks = [planted, still(com), (spin, up), still(up @ terms.matrix[None, 3:])]
        below, above = joint_room(model, data.qpos)
        room = np.clip(np.minimum(-below, above) / _NEAR_STOP, 0.01, 1.0)
        tasks.append(still(np.diag(1 / room)[6:]))
    elif name == "lift-leg":
        swing = np.concatenate([up + _OUTWARDS * (1 - 2 * lifted) * left, np.zeros(3)])
        tasks = [still(linkage, feet[1 - lifted]), still(upper, com[:2]), (feet[lifted], swing)]
        tasks += [still(spin), still(joints(list(robot.feet[1 - lifted].joints[3:-2])))]
    else:
        tasks = [planted, still(upper), (com[:2], (0, 1)), still(spin), still(knees)]
    return prioritised_velocity([*tasks, still(np.eye(model.nv)[6:])])


def _require_biped(robot: Robot) -> None:
    if len(robot.feet) != 2:
        raise InputError(f"synergies are for bipeds, but {robot.name} has {len(robot.feet)} feet")

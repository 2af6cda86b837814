"""Each synergy integrated from the stance, once, into a table that a tick can look up."""

import functools
from typing import NamedTuple

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.balance.synergies import _require_biped, synergy
from surefoot.body import Anatomy, anatomy_of
from surefoot.mechanics import joint_room, moved, rigid_body
from surefoot.robot import Robot

_KNOTS = 10  # on each side of the stance
_ANKLE_SHARE = 0.6  # of the way from the centre of the support to its edge
_HIP_ANGLE = 0.5  # rad
_TWIST_ANGLE = 0.3  # rad
_LIFT_HEIGHT = 0.12  # share of the CoM's height

# The columns of a table: offsets from the stance, in its axes. The joints' come last.
COM, BASE, TORSO, FOOT, JOINTS = (*(slice(i, i + 3) for i in (0, 3, 6, 9)), slice(12, None))


class Path(NamedTuple):
    """Offsets and their slopes at even steps of u from −1 to 1, and the u that the joints allow."""

    offsets: Array
    slopes: Array
    least: float
    most: float

    def at(self, amount: float, rate: float) -> tuple[Array, Array]:
        """The offsets and their rates."""
        place = (amount + 1) * _KNOTS
        knot = min(int(place), 2 * _KNOTS - 1)
        blend = np.array([knot + 1 - place, place - knot])
        return blend @ self.offsets[knot : knot + 2], rate * blend @ self.slopes[knot : knot + 2]


@functools.lru_cache(maxsize=64)
def path(robot: Robot, name: str) -> Path:
    """The path of a synergy. That of "lift-leg" lifts the right foot for u > 0, from a full load
    on the left one, and the left foot for u < 0."""
    _require_biped(robot)
    anatomy = anatomy_of(robot)
    sides = [_side(anatomy, name, sign) for sign in (-1, 1)]
    offsets = np.vstack([sides[0][0][:0:-1], sides[1][0]])
    return Path(offsets, np.gradient(offsets, 1 / _KNOTS, axis=0), -sides[0][1], sides[1][1])


def _span(anatomy: Anatomy, name: str) -> float:
    """What u = 1 stands for, in the synergy's own unit."""
    feet, data = anatomy.robot.feet, rigid_body.evaluate(anatomy.robot.model, anatomy.robot.stance)
    apart = abs(np.subtract(*(data.site(foot.site).xpos[1] for foot in feet))) / 2
    half_length = np.ptp(np.asarray(feet[0].polygon)[:, 0]) / 2
    spans = {
        "ankle": _ANKLE_SHARE * half_length,
        "lateral-ankle": _ANKLE_SHARE * apart,
        "hip": _HIP_ANGLE,
        "load": apart,
        "lift-leg": _LIFT_HEIGHT * anatomy.com_height,
        "twist": _TWIST_ANGLE,
    }
    return float(spans[name])


def _side(anatomy: Anatomy, name: str, sign: int) -> tuple[Array, float]:
    """The offsets from u = 0 to `sign`, and how much of that the joints' ranges allow."""
    robot, model = anatomy.robot, anatomy.robot.model
    lifted = int(sign > 0)
    data = rigid_body.evaluate(model, robot.stance)

    def advance(name: str, amount: float) -> None:
        start = data.qpos.copy()
        for share in (0.5, 1.0):  # the midpoint rule
            step = share * amount / _KNOTS * synergy(robot, data, name, lifted=lifted)
            rigid_body.evaluate(model, moved(model, start, step), out=data)

    if name == "lift-leg":
        for _ in range(_KNOTS):
            advance("load", sign * _span(anatomy, "load"))
    rows, allowed = [_measure(anatomy, data, lifted)], 0
    for knot in range(_KNOTS):
        advance(name, _span(anatomy, name) * (1 if name == "lift-leg" else sign))
        rows.append(_measure(anatomy, data, lifted))
        down, up = joint_room(model, data.qpos)
        allowed += allowed == knot and bool(down.max() < 1e-6 and up.min() > -1e-6)
    # Lifting must be possible even where the controller has to bend the posture to allow it.
    return np.array(rows) - rows[0], 1.0 if name in ("load", "lift-leg") else allowed / _KNOTS


def _measure(anatomy: Anatomy, data: mujoco.MjData, lifted: int) -> Array:
    robot, start = anatomy.robot, rigid_body.evaluate(anatomy.robot.model, anatomy.robot.stance)
    bodies = robot.model.jnt_bodyid[0], robot.model.body(robot.torso).id
    return np.concatenate(
        [
            rigid_body.center_of_mass(robot.model, data),
            *(
                rigid_body.rotation_error(data.xmat[i].reshape(3, 3), start.xmat[i].reshape(3, 3))
                for i in bodies
            ),
            data.site(robot.feet[lifted].site).xpos,
            data.qpos[anatomy.places],
        ]
    )

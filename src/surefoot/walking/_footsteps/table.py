"""The rank tables for walking on given footholds."""

import numpy as np

from surefoot.body import (
    ALL_LIMITS,
    LIMITS,
    Levels,
    RankTable,
    Role,
    Tuning,
    foot_contacts,
    rectangle,
)
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.table import hand_tuning

_SWING_RATE, _TRUNK_RATE = 7.0, 3.0  # multiples of w
_MOST_PER_TICK = 0.2  # bounds both, times the tick
_TURN_SPEED = 3.0  # rad/s
_BALANCE_WEIGHT = 10.0  # for lengths in legs
_ANKLE_WEIGHT = 0.02  # light, so that an ankle at its limit tilts the foot and not the body
_UPPER_WEIGHT, _LEG_WEIGHT = 0.01, 1e-4
# The arms take up the swinging leg's turn, which would otherwise spin the stance foot.
_TWIST_WEIGHT = 100.0
_SOLE, _FRICTION = 0.92, 0.7  # the share that may bear the pressure, and the coefficient
# Soft ground yields to any moment, most of all about a sole's length, and shears early.
_SOFT_SOLE, _SOFT_FRICTION = (0.5, 0.25), 0.4
_BALANCE: list[Role] = ["foot position", "foot orientation", "com height", "pressure", "pelvis"]
_POSTURE: list[Role] = ["trunk", "twist", "posture"]


def footstep_table(
    able: Abilities, dt: float, frequency: float, *, strict: bool, soft: bool, rolling: bool
) -> RankTable:
    """`Humanoid`'s if `strict`. In `FootstepWalker`'s, balance and posture share a level."""
    biped, per_leg = able.biped, _BALANCE_WEIGHT / able.biped.leg**2
    swing, trunk = (
        min(each * frequency, _MOST_PER_TICK / dt) for each in (_SWING_RATE, _TRUNK_RATE)
    )
    balance: list[Role] = [*_BALANCE, "foot pitch"] if rolling else _BALANCE
    ranks: dict[str, Levels] = {"limits": LIMITS, "motion": [balance + _POSTURE, ["forces"]]}
    if strict:
        ranks = {
            "limits": ALL_LIMITS,
            "balance": [balance],
            "hands": [["hands"]],
            "posture": [_POSTURE, ["forces"]],
        }
    tuning: dict[Role, Tuning] = {
        "foot position": Tuning(weight=per_leg, frequency=swing),
        "foot orientation": Tuning(weight=_ANKLE_WEIGHT, frequency=swing, max_speed=_TURN_SPEED),
        "foot pitch": Tuning(weight=_ANKLE_WEIGHT, frequency=swing, axes="y", name="{side} roll"),
        "com height": Tuning(weight=per_leg, axes="z"),
        "pressure": Tuning(weight=per_leg),
        "pelvis": Tuning(frequency=trunk, max_speed=_TURN_SPEED, name="pelvis orientation"),
        "trunk": Tuning(frequency=trunk, max_speed=_TURN_SPEED, name="trunk orientation"),
        "twist": Tuning(weight=_TWIST_WEIGHT, frequency=frequency, axes="z", name="twist"),
        "hands": hand_tuning(biped),
        "posture": Tuning(
            frequency=trunk,
            max_speed=_TURN_SPEED,
            leg_weight=_LEG_WEIGHT,
            other_weight=_UPPER_WEIGHT,
        ),
    }
    outline = np.multiply(rectangle(_SOLE * biped.sole), _SOFT_SOLE if soft else 1.0)
    friction = _SOFT_FRICTION if soft else _FRICTION
    half, width = biped.foot_length / 2, _SOLE * biped.sole.imag
    edges = {edge: [(x, -width), (x, width)] for edge, x in (("heel", -half), ("toe", half))}
    feet = [
        foot_contacts(
            foot, outline, friction=friction, level=True, edges=edges if rolling else None
        )
        for foot in biped.robot.feet
    ]
    return RankTable(ranks=ranks, tuning=tuning, feet=feet, arms_alone=True)

"""The rank table for standing on planted feet."""

from collections.abc import Mapping, Sequence

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import convex_hull
from surefoot.balance._settings import BalanceSettings
from surefoot.balance.stabilisers import RelativeMomentum, ResolvedMomentum, Stabiliser
from surefoot.body import ALL_LIMITS, LIMITS, Anatomy, RankTable, Role, Tuning
from surefoot.control import Contact
from surefoot.robot import Robot

_FOOT_RATE, _HAND_RATE = 5.0, 2.5  # multiples of w
_FOOT_SPEED, _TURN_SPEED = 1.0, 3.0  # m/s and rad/s


def sole_outlines(robot: Robot, share: float) -> list[Array]:
    """Each sole, scaled by `share` about its centre."""
    return [share * convex_hull(np.asarray(foot.polygon, dtype=float)) for foot in robot.feet]


def hand_tuning(anatomy: Anatomy, settings: BalanceSettings) -> Tuning:
    w = anatomy.frequency
    return Tuning(frequency=_HAND_RATE * w, max_speed=settings.hand_speed * anatomy.com_height * w)


def standing_table(
    anatomy: Anatomy,
    settings: BalanceSettings,
    stabiliser: Stabiliser,
    feet: Sequence[Mapping[str, Contact]],
    contacts: Sequence[Contact],
    *,
    shared_forces: bool,
    zmp_limits: bool,
) -> RankTable:
    """Ranks limits, the CoM, a lifted foot, the hands, and last the trunk and posture."""
    w, gain = anatomy.frequency, settings.momentum_rate * anatomy.frequency
    trunk, weight = settings.trunk_rate * w, settings.momentum_weight
    posture: list[list[Role]] = [["trunk", "momentum", "twist", "posture"]]
    momentum = Tuning(weight=weight, frequency=gain, softens=True)
    if isinstance(stabiliser, ResolvedMomentum):
        posture, momentum = [["momentum"], ["trunk", "posture"]], Tuning(weight=weight)
    elif isinstance(stabiliser, RelativeMomentum):
        posture = [["base"], ["momentum"], ["trunk", "posture"]]
        momentum = Tuning(weight=weight, frequency=stabiliser.relative_rate * w)
    if shared_forces:
        posture.append(["forces"])
    balance: list[list[Role]] = [
        ["com"],
        ["com height", "foot position", "foot orientation"],
        ["pressure"],
    ]
    if anatomy.arms:
        balance.append(["limb stretch"])
    tuning: dict[Role, Tuning] = {
        "com": Tuning(axes="xy"),
        "com height": Tuning(axes="z", name="height"),
        "foot position": Tuning(frequency=_FOOT_RATE * w, max_speed=_FOOT_SPEED),
        "foot orientation": Tuning(frequency=_FOOT_RATE * w, max_speed=_TURN_SPEED),
        "hands": hand_tuning(anatomy, settings),
        "base": Tuning(frequency=trunk, max_speed=_TURN_SPEED, name="base"),
        "trunk": Tuning(
            weight=settings.trunk_weight, frequency=trunk, max_speed=_TURN_SPEED, softens=True
        ),
        "momentum": momentum,
        "twist": Tuning(weight=settings.yaw_weight, frequency=gain, axes="z", name="yaw momentum"),
        "posture": Tuning(
            frequency=settings.posture_rate * w,
            max_speed=settings.posture_speed * w,
            leg_weight=settings.leg_weight,
            softens=True,
        ),
    }
    limits = ALL_LIMITS if zmp_limits else LIMITS
    return RankTable(
        ranks={"limits": limits, "balance": balance, "hands": [["hands"]], "posture": posture},
        tuning=tuning,
        feet=feet,
        contacts=contacts,
    )

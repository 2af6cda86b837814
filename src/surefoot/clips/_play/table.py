"""The rank table for following a clip."""

import dataclasses
import math

from surefoot.body import ALL_LIMITS, Levels, RankTable, Role, Tuning
from surefoot.clips._play.settings import PLAY
from surefoot.walking import Abilities, strict_table


def clip_table(able: Abilities, dt: float) -> RankTable:
    """The plan counts on the momentum of every joint, so the posture is part of balance.

    That also settles nearly straight knees as the plan has them. It leaves no freedom to lower
    ranks, so the hands share the level, with little weight.
    """
    table, scale, per_leg = strict_table(able, dt), able.biped.time_scale, able.biped.leg**-2
    balance: list[Role] = ["foot position", "foot orientation", "foot pitch", "pressure"]
    balance += ["com height", "base", "spine", "free arms", "hands", "posture"]
    ranks: dict[str, Levels] = {
        "limits": ALL_LIMITS,
        "balance": [balance],
        "hands": [],
        "posture": [],
    }
    walking, changed = table.tuning, dataclasses.replace
    rate = min(PLAY.upper_frequency / scale, walking["foot position"].frequency)
    tuning: dict[Role, Tuning] = {
        **walking,
        "foot position": changed(walking["foot position"], weight=PLAY.swing * per_leg, axes="xyz"),
        "foot orientation": changed(walking["foot orientation"], weight=PLAY.ankle),
        "foot pitch": changed(walking["foot pitch"], weight=PLAY.ankle),
        "pressure": changed(walking["pressure"], weight=PLAY.pressure * per_leg),
        "com height": changed(
            walking["pelvis height"],
            weight=PLAY.height * per_leg,
            axes=(PLAY.sway, PLAY.sway, 1.0),
            name="centre of mass",
        ),
        "base": changed(
            walking["pelvis"], weight=PLAY.base, axes=(1.0, 1.0, PLAY.base_yaw), max_speed=math.inf
        ),
        "spine": Tuning(weight=PLAY.spine, frequency=rate, name="spine"),
        "free arms": changed(walking["posture"], weight=PLAY.arms, frequency=rate),
        "hands": changed(walking["hands"], weight=PLAY.hands * per_leg),
        "posture": changed(
            walking["posture"], frequency=rate, leg_weight=PLAY.legs, other_weight=PLAY.legs
        ),
    }
    limits = (("braking", PLAY.joint_braking / scale**2), ("rate", PLAY.joint_rate / scale))
    return changed(table, ranks=ranks, tuning=tuning, joint_limits=limits)

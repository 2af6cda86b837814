"""The gait's rank tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from surefoot.body import (
    ALL_LIMITS,
    LIMITS,
    Biped,
    Levels,
    RankTable,
    Role,
    Tuning,
    foot_contacts,
    rectangle,
)
from surefoot.control import Contact, Task
from surefoot.robot import Foot
from surefoot.walking._gait.abilities import Abilities


@dataclass(frozen=True)
class TaskSettings:
    """Weights are for lengths in legs, frequencies in sqrt(g/z), and speeds in SI units."""

    swing: float = 3.0
    clearance: float = 5.0  # the swing foot's height counts this much more than its place
    swing_frequency: float = 5.6
    ankle: float = 0.3
    ankle_frequency: float = 8.0
    height: float = 10.0
    height_frequency: float = 4.0
    height_speed: float = 1.0
    pressure: float = 10.0
    pelvis: float = 0.3
    torso: float = 0.3
    trunk_frequency: float = 3.5
    trunk_speed: float = 3.0
    momentum: float = 0.1
    twist: float = 0.2
    hands: float = 4.0
    hand_frequency: float = 5.0
    hand_speed: float = 0.5  # in legs for each sqrt(z/g)
    upper_joints: float = 0.01
    leg_joints: float = 1e-4
    posture_frequency: float = 3.0
    posture_speed: float = 2.0  # in rad for each sqrt(z/g)
    most_per_tick: float = 0.2  # bounds every frequency, times the tick
    joint_braking: float = 15.0  # in rad g/z
    joint_rate: float = 12.0
    least_bend: float = 0.15
    sole_length: float = 0.96  # the share that may bear the pressure, so that a sole does not tip
    sole_width: float = 0.9
    edge_depth: float = 0.02  # share of a sole's length that counts as its tip
    edge_used: float = 0.8  # share of the tip's width
    least_edge: float = 0.1  # share of the sole's width, for a round tip


_TASKS = TaskSettings()
_BALANCE: Sequence[Role] = (
    "foot position",
    "foot orientation",
    "foot pitch",
    "pressure",
    "pelvis height",
    "pelvis",
)
_TRUNK: Sequence[Role] = ("trunk", "momentum", "twist")


def weighted_table(able: Abilities, dt: float, tasks: Sequence[Task]) -> RankTable:
    """`Walker`'s: below the limits, everything shares one level, with the user's `tasks`."""
    shared: list[Role | Task] = [*_BALANCE, *_TRUNK, "hands", *tasks, "posture"]
    return _table(able, dt, {"limits": LIMITS, "motion": [shared]})


def strict_table(able: Abilities, dt: float) -> RankTable:
    """`Humanoid`'s: the legs alone settle balance, so nothing below it can spoil the walk."""
    ranks: dict[str, Levels] = {
        "limits": ALL_LIMITS,
        "balance": [_BALANCE],
        "hands": [["hands"]],
        "posture": [[*_TRUNK, "posture"]],
    }
    return _table(able, dt, ranks)


def hand_tuning(biped: Biped) -> Tuning:
    return Tuning(
        weight=_TASKS.hands / biped.leg**2,
        frequency=_TASKS.hand_frequency / biped.time_scale,
        max_speed=_TASKS.hand_speed * biped.leg / biped.time_scale,
        name="{side} hand",
    )


def _table(able: Abilities, dt: float, ranks: Mapping[str, Levels]) -> RankTable:
    biped, scale = able.biped, able.biped.time_scale
    return RankTable(
        ranks=ranks,
        tuning=_tuning(able, dt),
        feet=[
            _contacts(able, *each) for each in zip(biped.robot.feet, ("left", "right"), strict=True)
        ],
        joint_limits=(
            ("braking", _TASKS.joint_braking / scale**2),
            ("rate", _TASKS.joint_rate / scale),
        ),
        least_bend=_TASKS.least_bend,
        free_planted_ankles=True,
        arms_alone=True,
    )


def _tuning(able: Abilities, dt: float) -> dict[Role, Tuning]:
    biped, given = able.biped, _TASKS
    scale, per_leg = biped.time_scale, 1 / biped.leg**2

    def rate(frequency: float) -> float:
        return min(frequency / scale, given.most_per_tick / dt)

    ankle = {"weight": given.ankle, "frequency": rate(given.ankle_frequency)}
    trunk = {"frequency": rate(given.trunk_frequency), "max_speed": given.trunk_speed}
    settings: dict[Role, dict] = {
        "foot position": {
            "weight": given.swing * per_leg,
            "frequency": rate(given.swing_frequency),
            "axes": (1.0, 1.0, given.clearance),
            "name": "{side} foot position",
        },
        "foot orientation": ankle
        | {"axes": "xyz" if biped.flat_footed else "yz", "name": "{side} foot orientation"},
        "foot pitch": ankle | {"axes": "y", "name": "{side} foot pitch"},
        "pressure": {"weight": given.pressure * per_leg, "name": "centre of pressure"},
        "pelvis height": {
            "weight": given.height * per_leg,
            "frequency": rate(given.height_frequency),
            "max_speed": given.height_speed,
            "axes": "z",
            "name": "pelvis height",
        },
        "pelvis": trunk | {"weight": given.pelvis, "name": "pelvis orientation"},
        "trunk": trunk | {"weight": given.torso, "name": "trunk orientation"},
        "momentum": {"weight": given.momentum, "axes": "xy"},
        "twist": {"weight": given.twist, "frequency": 1 / scale, "axes": "z", "name": "twist"},
        "posture": {
            "frequency": rate(given.posture_frequency),
            "max_speed": given.posture_speed / scale,
            "leg_weight": given.leg_joints,
            "other_weight": given.upper_joints,
        },
    }
    return {role: Tuning(**each) for role, each in settings.items()} | {"hands": hand_tuning(biped)}


def _contacts(able: Abilities, foot: Foot, side: str) -> dict[str, Contact]:
    biped, friction = able.biped, able.settings.friction
    if not biped.flat_footed:
        ends = [(foot.polygon[:, 0].min(), 0.0), (foot.polygon[:, 0].max(), 0.0)]
        return foot_contacts(foot, ends, friction=friction, side=side)
    half = complex(_TASKS.sole_length * biped.sole.real, _TASKS.sole_width * biped.sole.imag)
    edges = {"heel": _rolling_edge(foot, -1), "toe": _rolling_edge(foot, 1)}
    return foot_contacts(foot, rectangle(half), friction=friction, edges=edges, side=side)


def _rolling_edge(foot: Foot, way: int) -> list[tuple[float, float]]:
    """Most of the line on which a sole tips forward (1) or back (-1). A round sole's is short."""
    x, y = (way * foot.polygon[:, 0]), foot.polygon[:, 1]
    tip = y[x > x.max() - _TASKS.edge_depth * np.ptp(x)]
    middle = (tip.max() + tip.min()) / 2
    half = _TASKS.edge_used / 2 * max(np.ptp(tip), _TASKS.least_edge * np.ptp(y))
    return [(way * x.max(), middle - half), (way * x.max(), middle + half)]

"""The rank table for motion with flight."""

import dataclasses
from dataclasses import dataclass

from surefoot.body import ALL_LIMITS, Levels, RankTable, Role, Tuning
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.table import strict_table


@dataclass(frozen=True)
class FlightTasks:
    """Those that differ from the walk's `TaskSettings`, in the same units."""

    swing: float = 4.2
    clearance: float = 2.0
    ankle: float = 0.05
    pelvis: float = 0.45
    pelvis_yaw: float = 0.25  # of the other axes
    momentum: float = 3.0
    momentum_rate: float = 8.0
    spine: float = 0.3
    spine_frequency: float = 4.0
    arms: float = 0.045
    joint_braking: float = 40.0
    joint_rate: float = 20.0
    pelvis_haste: float = 1.0  # times the walk's frequency
    pelvis_speed: float = 100.0
    least_bend: float = 0.15


_TASKS = FlightTasks()
_CATCH = FlightTasks(
    swing=3.8,
    clearance=4.0,
    pelvis=0.6,
    momentum=3.5,
    momentum_rate=6.9,
    spine=0.22,
    spine_frequency=3.7,
    arms=0.055,
    joint_rate=13.5,
    pelvis_haste=1.23,
    pelvis_speed=8.0,
    least_bend=0.2,
)


def flight_table(able: Abilities, dt: float, catching: bool = False) -> RankTable:
    """The legs work at their limits, so balance also holds the spine and any arm that is free.

    Ranked lower, they would be flung about for the least help that they give the feet.
    """
    table, scale = strict_table(able, dt), able.biped.time_scale
    given = _CATCH if catching else _TASKS
    balance: list[Role] = ["foot position", "foot orientation", "foot pitch", "pressure"]
    balance += ["com height", "pelvis", "momentum", "spine", "free arms"]
    ranks: dict[str, Levels] = {
        "limits": ALL_LIMITS,
        "balance": [balance],
        "hands": [["hands"]],
        "posture": [["posture"]],
    }
    walking, changed = table.tuning, dataclasses.replace
    tuning: dict[Role, Tuning] = {
        **walking,
        "foot position": changed(
            walking["foot position"],
            weight=given.swing / able.biped.leg**2,
            axes=(1.0, 1.0, given.clearance),
        ),
        "foot orientation": changed(walking["foot orientation"], weight=given.ankle),
        "com height": changed(walking["pelvis height"], max_speed=float("inf"), name="height"),
        "pelvis": changed(
            walking["pelvis"],
            weight=given.pelvis,
            axes=(1.0, 1.0, given.pelvis_yaw),
            max_speed=given.pelvis_speed,
            frequency=given.pelvis_haste * walking["pelvis"].frequency,
        ),
        "momentum": Tuning(weight=given.momentum, frequency=given.momentum_rate / scale),
        "spine": Tuning(
            weight=given.spine,
            frequency=min(given.spine_frequency / scale, walking["foot position"].frequency),
            name="spine",
        ),
        "free arms": changed(walking["posture"], weight=given.arms),
    }
    limits = (("braking", given.joint_braking / scale**2), ("rate", given.joint_rate / scale))
    return changed(
        table, ranks=ranks, tuning=tuning, joint_limits=limits, least_bend=given.least_bend
    )

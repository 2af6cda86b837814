"""The numbers that sum up a trial, taken from every tick of its recording."""

import math
from typing import Any

import numpy as np

from surefoot._arguments import Array
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import Robot
from surefoot.sim import Recording
from surefoot.studies._analysis.effort import IMPACT, effort, impact, transport
from surefoot.studies._run.start import foot_names
from surefoot.studies._spec.conditions import CommandTable, Conditions, TransitionTable
from surefoot.studies._spec.declarations import Criteria

MEASURES = {
    "drift_m": "Drift of the CoM (m)",
    "tracking_error_m": "CoM tracking error, RMS (m)",
    "speed_error_m_s": "Velocity error, RMS (m/s)",
    "final_speed_error_m_s": "Velocity error at the end (m/s)",
    "heading_error_deg": "Heading error at the end (°)",
    "settled": "Settled",
    "recovery_s": "Recovery time (s)",
    "distance_m": "Distance forward (m)",
    "speed_m_s": "Speed attained (m/s)",
    "climb_m": "Height gained (m)",
    "steps": "Steps",
    "foot_travel_m": "Farthest move of a foot (m)",
    "slip_m": "Largest slip in a stance (m)",
    "contact_loss_s": "Contact lost (s)",
    "saturation_s": "Time in saturation (s)",
    "commanded_effort_nm": "Commanded torque, RMS (N m)",
    "effort_nm": "Realised torque, RMS (N m)",
    "peak_torque_nm": "Peak torque (N m)",
    "torque_rate_nm_s": "Torque rate, RMS (N m/s)",
    "cost_of_transport": "Cost of transport",
    "impact_force_n": "Impact force (N)",
    "untrusted_s": "Commands not marked ok (s)",
    "liftoff_s": "Transition: lift-off (s)",
    "touchdown_s": "Transition: touchdown (s)",
    "swing_s": "Transition: swing time (s)",
    "touchdown_speed_m_s": "Transition: touchdown speed (m/s)",
    "touchdown_height_m": "Transition: height of the sole (m)",
    "touchdown_force_n": "Transition: peak load (N)",
    "touchdown_slip_m": "Transition: slip (m)",
}
WALK_ERROR, WALK_ERROR_SHARE = 0.2, 0.75  # m/s, and of the command: the lesser is tolerated
_BEDDING_IN = 0.05  # s at the start, while the soles sink into the soft contact
_FIRM = 0.1  # the share of the weight above which a moving sole slips, not lands or lifts


def measure(
    robot: Robot,
    recording: Recording,
    conditions: Conditions,
    criteria: Criteria,
    push_time: float | None,
) -> dict[str, Any]:
    """Every measure that applies to this trial. Those that do not are left out."""
    if not len(recording.time):
        return {}
    with np.errstate(all="ignore"):
        values = {
            **_motion(recording, conditions, criteria),
            **_settling(recording, conditions.command, criteria, push_time),
            **_feet(recording, conditions, criteria),
            **effort(recording),
            **impact(recording, _real_steps(recording, criteria.step_distance)),
            **(
                _transition(recording, conditions.transition, criteria)
                if conditions.transition
                else {}
            ),
        }
        if (command := conditions.command).forward or command.left:
            values |= transport(robot, recording, command.start, command.stop or math.inf)
    plain = {name: np.asarray(value).item() for name, value in values.items()}
    return {name: plain[name] for name in MEASURES if math.isfinite(plain.get(name, math.nan))}


def _motion(recording: Recording, conditions: Conditions, criteria: Criteria) -> dict[str, Any]:
    moved = recording.com - recording.com[0]
    yaw = math.radians(conditions.start.yaw_deg)
    values = {"distance_m": moved[-1, :2] @ (math.cos(yaw), math.sin(yaw))}
    command, heading = conditions.command, recording.heading
    turning = np.clip(recording.time, command.start, command.stop or math.inf) - command.start
    off = (heading - heading[0] - command.turn * turning)[
        -_rows(recording, criteria.walk_average) :
    ]
    values["heading_error_deg"] = abs(math.degrees(off.mean()))
    if not command.moves:
        return values | {"drift_m": np.hypot(*moved[-1, :2]), "tracking_error_m": _rms(moved)}
    last = recording.com_velocity[-_rows(recording, criteria.walk_average) :, :2]
    soles = recording.sole_positions[[0, -1], :, 2].min(axis=1)
    return values | {"speed_m_s": np.hypot(*last.mean(axis=0)), "climb_m": soles[1] - soles[0]}


def _settling(
    recording: Recording, command: CommandTable, criteria: Criteria, push_time: float | None
) -> dict[str, Any]:
    time = recording.time
    stop = math.inf if command.stop is None else command.stop
    walking = command.moves & (time >= command.start) & (time < stop)
    velocity = recording.com_velocity[:, 0] + 1j * recording.com_velocity[:, 1]
    if command.moves:
        velocity = velocity * np.exp(-1j * recording.heading)
    error = velocity - walking * complex(command.forward, command.left)
    averaged = np.where(
        walking,
        np.abs(_trailing_mean(error, _rows(recording, criteria.walk_average))),
        np.abs(_trailing_mean(error, _rows(recording, criteria.rest_average))),
    )
    outside = ~(averaged <= np.where(walking, _tolerance(command, criteria), criteria.rest_speed))
    held = _rows(recording, criteria.hold)
    settled = not recording.failed and not outside[-held:].any()
    values = {
        "speed_error_m_s": _rms(averaged[:, None]),
        "final_speed_error_m_s": averaged[-held:].max(),
        "settled": settled,
    }
    if settled and push_time is not None:
        values["recovery_s"] = (time[outside] + recording.dt - push_time).max(initial=0.0)
    return values


def _tolerance(command: CommandTable, criteria: Criteria) -> float:
    """Of the velocity in a walk. Unless it is declared, standing still does not meet it."""
    if criteria.walk_speed_error is not None:
        return criteria.walk_speed_error
    speed = math.hypot(command.forward, command.left)
    return min(WALK_ERROR, WALK_ERROR_SHARE * speed) if speed else WALK_ERROR


def _feet(recording: Recording, conditions: Conditions, criteria: Criteria) -> dict[str, Any]:
    soles = recording.sole_positions[:, :, :2]
    names = foot_names(soles.shape[1])
    support = [conditions.start.support in ("both", name) for name in names]
    contact = recording.contact[recording.time >= _BEDDING_IN]
    lost = ~contact.any(axis=1) if conditions.command.moves else ~contact[:, support].all(axis=1)
    travel = np.linalg.norm(soles - soles[0], axis=2)
    # A foot that starts in the air may move as it likes, until it is put down.
    counted = np.logical_or(support, recording.contact)
    return {
        "steps": len(_real_steps(recording, criteria.step_distance)),
        "foot_travel_m": travel[counted].max(initial=0.0),
        "slip_m": max(_largest_slip(recording, foot) for foot in range(len(names))),
        "contact_loss_s": lost.sum() * recording.dt,
    }


def _real_steps(recording: Recording, least: float) -> list[tuple[int, int, int]]:
    """Those in which the foot moved or rose that far. One that was merely unloaded did not."""
    soles = recording.sole_positions
    return [
        (foot, lift, land)
        for foot, lift, land in recording.steps
        if np.linalg.norm(soles[lift : land + 1, foot] - soles[lift, foot], axis=1).max() > least
    ]


def _largest_slip(recording: Recording, foot: int, span: slice = slice(None)) -> float:
    """The farthest that the sole moved along the ground in one spell under load."""
    rows = np.flatnonzero(recording.loads[span, foot] > _FIRM * GRAVITY * recording.mass)
    begins = np.diff(rows, prepend=-2) > 1
    places = recording.sole_positions[span, foot, :2][rows]
    origins = places[begins][np.cumsum(begins) - 1]
    return float(np.linalg.norm(places - origins, axis=1).max(initial=0.0))


def _transition(
    recording: Recording, wanted: TransitionTable, criteria: Criteria
) -> dict[str, Any]:
    time, soles = recording.time, recording.sole_positions
    names = foot_names(soles.shape[1])
    # A foot that starts in the air lands without having lifted off.
    first_contacts = enumerate(recording.contact.argmax(axis=0))
    lowered = [(foot, 0, row) for foot, row in first_contacts if time[row] > _BEDDING_IN]
    steps = _real_steps(recording, criteria.step_distance)
    for foot, lift, land in sorted([*lowered, *steps], key=lambda step: step[2]):
        far_enough = wanted.beyond is None or soles[land, foot, 0] >= wanted.beyond
        right_foot = wanted.next_contact in ("either", names[foot])
        if right_foot and far_enough and time[land] >= wanted.after:
            approach = soles[max(land - 2, 0), foot] - soles[land - 1, foot]
            impact = recording.loads[land : land + _rows(recording, IMPACT), foot]
            return {
                "liftoff_s": time[lift],
                "touchdown_s": time[land],
                "swing_s": time[land] - time[lift],
                "touchdown_speed_m_s": np.linalg.norm(approach) / recording.dt,
                "touchdown_height_m": soles[land, foot, 2],
                "touchdown_force_n": impact.max(),
                "touchdown_slip_m": _slip_after(recording, foot, land),
            }
    return {}


def _slip_after(recording: Recording, foot: int, land: int) -> float:
    """The largest slip between that touchdown and the foot's next step."""
    lifts = [lift for each, lift, _ in recording.steps if each == foot and lift > land]
    return _largest_slip(recording, foot, slice(land, min(lifts, default=None)))


def _rows(recording: Recording, seconds: float) -> int:
    return max(1, round(seconds / recording.dt))


def _rms(vectors: Array) -> float:
    return math.sqrt(np.square(vectors).sum() / len(vectors))


def _trailing_mean(values: np.ndarray, rows: int) -> np.ndarray:
    sums = np.concatenate([[0], np.cumsum(values)])
    ends = np.arange(1, len(sums))
    starts = np.maximum(ends - rows, 0)
    return (sums[ends] - sums[starts]) / (ends - starts)

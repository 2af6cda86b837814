"""The torque motors that a robot is given, with their limits and rotor inertias."""

import math
from dataclasses import dataclass

import mujoco

from surefoot._arguments import unknown_name
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot._findings import Findings
from surefoot.robot._overrides import Overrides

_Limited = mujoco.mjtLimited
ROTOR_INERTIA_PER_TORQUE = 1.5e-4
"""kg m² for each N m of torque limit, which is true of the Unitree G1's motors."""
MAX_ROTOR_INERTIA = 0.05
PLACEHOLDER_SPEED = 999.0


@dataclass(frozen=True)
class Motor:
    """A joint's drive, in N m, rad/s and kg m² (N, m/s and kg for a sliding joint)."""

    joint: str
    torque_limit: float
    velocity_limit: float
    rotor_inertia: float


def choose_motors(
    model: mujoco.MjModel,
    torques: dict[str, float],
    speeds: dict[str, float],
    overrides: Overrides,
    findings: Findings,
) -> tuple[Motor, ...]:
    """One motor for each driven joint in the tree's order, with placeholders made infinite."""
    stated = (overrides.torque_limits, overrides.velocity_limits, overrides.rotor_inertia)
    for name in (name for names in (*stated, overrides.passive_joints) for name in names):
        if name not in torques:
            raise unknown_name("driven joint", name, torques)
    weight = GRAVITY * model.body_subtreemass[1]
    # Far more than could lift the whole robot on a 10 m lever.
    placeholder_torque = min(1e6, max(9999.0, 10 * weight))
    typical_torque = 0.4 * weight * model.stat.extent
    motors, assumed = [], {}
    for name in (name for name in torques if name not in overrides.passive_joints):
        torque = overrides.torque_limits.get(name) or _real(
            torques[name], placeholder_torque, name, "torque", findings
        )
        speed = overrides.velocity_limits.get(name) or _real(
            speeds.get(name, math.inf), PLACEHOLDER_SPEED, name, "velocity", findings
        )
        joint = model.joint(name)
        rotor = overrides.rotor_inertia.get(name, float(joint.armature[0]))
        massless = model.body_subtreemass[joint.bodyid[0]] < 1e-9
        turns = joint.type[0] == mujoco.mjtJoint.mjJNT_HINGE
        if not rotor and name not in overrides.rotor_inertia and (turns or massless):
            sized_for = torque if math.isfinite(torque) else typical_torque
            rotor = assumed[name] = min(ROTOR_INERTIA_PER_TORQUE * sized_for, MAX_ROTOR_INERTIA)
        motors.append(Motor(name, torque, speed, float(rotor)))
    _report_assumptions(motors, assumed, torques, findings)
    return tuple(motors)


def _real(limit: float, placeholder: float, joint: str, kind: str, findings: Findings) -> float:
    if 0 < limit < placeholder or limit == math.inf:
        return float(limit)
    findings.add(
        "warning",
        "placeholder-limit",
        joint,
        f"its {kind} limit, {abs(limit) if limit == 0 else limit:g}, is a placeholder, and is "
        f"taken as no limit. State the real one in the file or in `{kind}_limits`.",
    )
    return math.inf


def _report_assumptions(
    motors: list[Motor], assumed: dict[str, float], stated: dict[str, float], findings: Findings
) -> None:
    if assumed:
        findings.add(
            "info",
            "assumed-rotor-inertia",
            assumed,
            f"the file gives no rotor inertia, so {min(assumed.values()):.2g} to "
            f"{max(assumed.values()):.2g} kg m² is assumed, in proportion to the torque limits. "
            "Set `rotor_inertia` where you know better.",
        )
    if free := [m.joint for m in motors if m.torque_limit == stated[m.joint] == math.inf]:
        message = "the file gives no torque limit, so none applies. Set `torque_limits`."
        findings.add("warning", "no-torque-limit", free, message)


def add_motors(spec: mujoco.MjSpec, motors: tuple[Motor, ...]) -> None:
    for motor in motors:
        spec.joint(motor.joint).armature = motor.rotor_inertia
        actuator = spec.add_actuator(
            name=motor.joint, target=motor.joint, trntype=mujoco.mjtTrn.mjTRN_JOINT
        )
        actuator.set_to_motor()
        if math.isfinite(motor.torque_limit):
            actuator.ctrllimited = _Limited.mjLIMITED_TRUE
            actuator.ctrlrange = [-motor.torque_limit, motor.torque_limit]

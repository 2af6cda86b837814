"""What an MJCF file's actuators can do, whatever their kind, read from the compiled model."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.robot._findings import Findings

_Limited, _Trn, _Gain, _Input = (
    mujoco.mjtLimited,
    mujoco.mjtTrn,
    mujoco.mjtGain,
    mujoco.mjtCtrlInput,
)
_Dyn, _Off = mujoco.mjtDyn, mujoco.mjtDisableBit
_SCALAR = (mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE)
ON_JOINT = (_Trn.mjTRN_JOINT, _Trn.mjTRN_JOINTINPARENT)
_ANY = np.array([-math.inf, math.inf])
_SETPOINTS = int(_Input.mjINPUT_POS) | int(_Input.mjINPUT_VEL)
_MOST_VOLTS = 7
"""The index of a DC motor's Vmax among its gains, which start with its resistance and constant."""


@dataclass
class Drives:
    """By the joint's id: the least and most torque at rest, and the speed at which none is left."""

    torques: dict[int, Array] = field(default_factory=dict)
    speeds: dict[int, float] = field(default_factory=dict)

    def limit(self, joint: int) -> float:
        """What is available both ways; for a drive that works only one way, what it has."""
        lower, upper = self.torques[joint].tolist()
        return min(-lower, upper) if lower < 0 < upper else max(-lower, upper)


def make_compilable(spec: mujoco.MjSpec, findings: Findings) -> None:
    """Leave out actuators whose target is missing, and lift the limits that MuJoCo would refuse."""
    for actuator in list(spec.actuators):
        name = actuator.name or actuator.target
        find = spec.joint if actuator.trntype in ON_JOINT else spec.tendon
        on_a_part = actuator.trntype in (*ON_JOINT, _Trn.mjTRN_TENDON)
        if on_a_part and find(actuator.target) is None:
            _ignore(name, f"its target, {actuator.target!r}, is not defined", findings)
            spec.delete(actuator)
            continue
        for kind in ("ctrl", "force"):
            _repair_limit(actuator, kind, actuator.target, findings)
    for part in (*spec.joints, *spec.tendons):
        _repair_limit(part, "actfrc", part.name, findings)


def _repair_limit(part: object, kind: str, subject: str, findings: Findings) -> None:
    limited, bounds = getattr(part, f"{kind}limited"), getattr(part, f"{kind}range")
    if limited == _Limited.mjLIMITED_TRUE or (limited == _Limited.mjLIMITED_AUTO and bounds.any()):
        bounds.sort()
        if empty := bool(bounds[0] == bounds[1]):
            message = (
                f"its {kind}range is empty, a placeholder, and is taken as no limit. State the "
                "real one in the file or in `torque_limits`."
            )
            findings.add("warning", "placeholder-limit", subject, message)
        setattr(part, f"{kind}limited", _Limited(int(not empty)))


def drives_of(model: mujoco.MjModel, findings: Findings) -> Drives:
    """Sum all the actuators that are switched on, joint by joint."""
    drives = Drives()
    totals: dict[int, Array] = defaultdict(_nothing)
    pulls: dict[int, list[tuple[float, Array]]] = defaultdict(list)
    off, replaced = [], []
    for actuator in range(model.nactuator):
        name, target = _name(model, actuator), int(model.actuator_trnid[actuator, 0])
        gear = float(model.actuator_gear[model.actuator_outadr[actuator], 0])
        kind, force = int(model.actuator_trntype[actuator]), _force_range(model, actuator)
        on_joint = kind in ON_JOINT and int(model.jnt_type[target]) in _SCALAR
        if _is_off(model, actuator):
            off.append(name)
        elif not on_joint and not (kind == _Trn.mjTRN_TENDON and tendon_gears(model, target)):
            _ignore(name, "it drives no hinge or slide joint", findings)
        elif not gear or force[0] == force[1]:
            _ignore(name, "no command changes its force at rest, so it is no motor", findings)
        else:
            if not _is_plain_motor(model, actuator):
                replaced.append(name)
            if on_joint:
                totals[target] += _times(gear, force)
                if math.isfinite(speed := _no_load_speed(model, actuator) / abs(gear)):
                    drives.speeds[target] = speed
            else:
                pulls[target].append((gear, force))
    for tendon, actuators in pulls.items():
        pull = _tendon_pull(model, tendon, actuators)
        for joint, gear in _driven_by(model, tendon, findings).items():
            totals[joint] += _times(gear, pull)
    for joint in sorted(totals):
        drives.torques[joint] = np.clip(totals[joint], *_allowed(model, joint))
    _report(model, drives, off, replaced, findings)
    return drives


def assumed_drives(model: mujoco.MjModel) -> Drives:
    """For a file without actuators: on each joint that follows no other, all that it allows."""
    joints = sorted(set(range(model.njnt)) - _followers(model))
    return Drives({j: _allowed(model, j) for j in joints if int(model.jnt_type[j]) in _SCALAR})


def _allowed(model: mujoco.MjModel, joint: int) -> Array:
    return model.jnt_actfrcrange[joint].copy() if model.jnt_actfrclimited[joint] else _ANY


def _nothing() -> Array:
    return np.zeros(2)


def _times(factor: float, bounds: Array) -> Array:
    return np.sort(factor * bounds) if factor else _nothing()


def _name(model: mujoco.MjModel, actuator: int) -> str:
    """Its own, or its target's."""
    kinds, target = mujoco.mjtObj, model.actuator_trnid[actuator, 0]
    kind = {
        **dict.fromkeys(ON_JOINT, kinds.mjOBJ_JOINT),
        _Trn.mjTRN_TENDON: kinds.mjOBJ_TENDON,
    }.get(_Trn(model.actuator_trntype[actuator]))
    own = mujoco.mj_id2name(model, kinds.mjOBJ_ACTUATOR, actuator)
    return own or (kind and mujoco.mj_id2name(model, kind, target)) or f"actuator {actuator}"


def _ignore(name: str, why: str, findings: Findings) -> None:
    findings.add("warning", "ignored-actuator", name, f"{why}, and is left out. Use joint motors.")


def _is_off(model: mujoco.MjModel, actuator: int) -> bool:
    group = int(model.actuator_group[actuator])
    in_disabled_group = 0 <= group <= 30 and model.opt.disableactuator >> group & 1
    return bool(in_disabled_group or model.opt.disableflags & _Off.mjDSBL_ACTUATION)


def _is_plain_motor(model: mujoco.MjModel, actuator: int) -> bool:
    return not (
        model.actuator_gaintype[actuator] != _Gain.mjGAIN_FIXED
        or model.actuator_dyntype[actuator] != _Dyn.mjDYN_NONE
        or (model.actuator_biastype[actuator] and model.actuator_biasprm[actuator].any())
        or model.actuator_delay[actuator]
        or model.actuator_plugin[actuator] >= 0
    )


def tendon_gears(model: mujoco.MjModel, tendon: int) -> dict[int, float]:
    """The factor of each joint in a fixed tendon. A spatial one has none."""
    wraps = range(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])
    return {
        int(model.wrap_objid[wrap]): float(model.wrap_prm[wrap])
        for wrap in wraps
        if model.wrap_type[wrap] == mujoco.mjtWrap.mjWRAP_JOINT and model.wrap_prm[wrap]
    }


def _followers(model: mujoco.MjModel) -> set[int]:
    coupled = (model.eq_type == mujoco.mjtEq.mjEQ_JOINT) & model.eq_active0.astype(bool)
    return set(model.eq_obj1id[coupled].tolist())


def _tendon_pull(model: mujoco.MjModel, tendon: int, pulls: list[tuple[float, Array]]) -> Array:
    """From each actuator's gear and forces. A tendon's limit is on their sum, before the gears."""
    if not model.tendon_actfrclimited[tendon]:
        return sum((_times(*each) for each in pulls), _nothing())
    gears = np.array([gear for gear, _ in pulls])
    ends = np.clip([force[:: 1 if gear > 0 else -1] for gear, force in pulls], -1e12, 1e12)
    totals = ends.sum(axis=0)
    allowed = np.clip(totals, *model.tendon_actfrcrange[tendon])
    return gears @ ends * np.divide(allowed, totals, out=np.ones(2), where=totals != 0)


def _driven_by(model: mujoco.MjModel, tendon: int, findings: Findings) -> dict[int, float]:
    gears = tendon_gears(model, tendon)
    if len(gears) > 1:
        names = ", ".join(model.joint(joint).name for joint in gears)
        message = f"it drives {names} together. Each is given a motor of its own."
        findings.add("warning", "tendon-drive", model.tendon(tendon).name, message)
    return {joint: gears[joint] for joint in gears.keys() - _followers(model)} or gears


def _force_range(model: mujoco.MjModel, actuator: int) -> Array:
    """At rest, over all commands and once any lag has passed."""
    kind, gains = int(model.actuator_gaintype[actuator]), model.actuator_gainprm[actuator]
    biased = model.actuator_biastype[actuator] == mujoco.mjtBias.mjBIAS_AFFINE
    bias = model.actuator_biasprm[actuator] * biased
    output, inputs = model.actuator_outadr[actuator], int(model.actuator_ctrlspec[actuator])
    command, force = _command_range(model, actuator), _ANY
    if not model.actuator_ctrlnum[actuator]:
        force = _nothing()
    elif model.actuator_plugin[actuator] >= 0:
        pass  # Only the plugin knows what its command means.
    elif kind in (_Gain.mjGAIN_FIXED, _Gain.mjGAIN_AFFINE):
        gain = gains[0] + (kind == _Gain.mjGAIN_AFFINE) * gains[1] * model.actuator_length0[output]
        # A servo's command is a position or a speed, whose range says nothing of its strength.
        force = _ANY if gain and bias[1:3].any() else _times(gain, command) + bias[0]
    elif kind == _Gain.mjGAIN_MUSCLE:
        peak = gains[2] if gains[2] >= 0 else gains[3] / max(model.actuator_acc0[output], 1e-15)
        force = _times(-peak, np.clip(command, 0, 1))
    elif kind == _Gain.mjGAIN_DCMOTOR:
        force = _times(gains[1] / gains[0], _voltage_range(model, actuator))
    if inputs == int(_Input.mjINPUT_FF) and not bias.any() and kind != _Gain.mjGAIN_FIXED:
        force = np.clip(force, *command)
    if model.actuator_forcelimited[actuator]:
        force = np.clip(force, *model.actuator_forcerange[actuator])
    return force


def _command_range(model: mujoco.MjModel, actuator: int) -> Array:
    """Of its last input, or of the activation that follows it."""
    last = model.actuator_ctrladr[actuator] + model.actuator_ctrlnum[actuator] - 1
    clamped = not model.opt.disableflags & _Off.mjDSBL_CLAMPCTRL
    limited = model.actuator_ctrlnum[actuator] and clamped and model.actuator_ctrllimited[last]
    bounds = model.actuator_ctrlrange[last] if limited else _ANY
    if model.actuator_dyntype[actuator] == _Dyn.mjDYN_INTEGRATOR:
        bounds = np.where(bounds * _ANY.clip(-1, 1) > 0, _ANY, 0)
    if model.actuator_actlimited[actuator]:
        bounds = np.clip(bounds, *model.actuator_actrange[actuator])
    return bounds


def _voltage_range(model: mujoco.MjModel, actuator: int) -> Array:
    """Of a DC motor: what its controller may apply, and any raw voltage on top."""
    inputs, volts = int(model.actuator_ctrlspec[actuator]), _nothing()
    if inputs & (_SETPOINTS | int(_Input.mjINPUT_FF)):
        most = model.actuator_gainprm[actuator, _MOST_VOLTS]
        volts = np.clip(_ANY, -most, most) if most else _ANY
    return (
        volts + _command_range(model, actuator) if inputs & int(_Input.mjINPUT_VOLTAGE) else volts
    )


def _no_load_speed(model: mujoco.MjModel, actuator: int) -> float:
    if model.actuator_gaintype[actuator] != _Gain.mjGAIN_DCMOTOR:
        return math.inf
    return np.abs(_voltage_range(model, actuator)).max() / abs(model.actuator_gainprm[actuator, 1])


def _report(
    model: mujoco.MjModel, drives: Drives, off: list[str], replaced: list[str], findings: Findings
) -> None:
    if off:
        message = "the file switches these actuators off, so they are left out."
        findings.add("info" if drives.torques else "warning", "switched-off", off, message)
    if replaced:
        message = (
            "these become torque motors as strong as they are at rest. Their servo gains, lags "
            "and losses are not kept."
        )
        findings.add("info", "replaced-actuator", replaced, message)
    for joint, (lower, upper) in drives.torques.items():
        if not math.isclose(-lower, upper, rel_tol=1e-6):
            message = (
                f"its drive gives {lower:g} to {upper:g}, and is taken to give "
                f"{drives.limit(joint):g} both ways. To change that, set `torque_limits`."
            )
            name, one_way = model.joint(joint).name, not lower < 0 < upper
            findings.add("warning" if one_way else "info", "uneven-drive", name, message)


def remove_actuators(spec: mujoco.MjSpec, model: mujoco.MjModel) -> None:
    """Their damping and rotor inertia stay, on what they drove. `model` is `spec`, compiled."""
    parts = dict.fromkeys(ON_JOINT, spec.joints) | {_Trn.mjTRN_TENDON: spec.tendons}
    for actuator in range(model.nactuator):
        if targets := parts.get(_Trn(model.actuator_trntype[actuator])):
            part = targets[model.actuator_trnid[actuator, 0]]
            gear = float(model.actuator_gear[model.actuator_outadr[actuator], 0])
            part.armature += gear**2 * model.actuator_armature[actuator]
            part.damping[0] += gear**2 * model.actuator_damping[actuator]
            part.damping[1:] += gear**2 * model.actuator_dampingpoly[actuator]
    for part in (*spec.joints, *spec.tendons):
        part.actfrclimited, part.actfrcrange = _Limited.mjLIMITED_FALSE, [0, 0]
    for actuator in list(spec.actuators):
        spec.delete(actuator)

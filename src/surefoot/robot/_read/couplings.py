"""Loops and couplings that are written loosely, made as rigid as the mechanism they stand for."""

from collections.abc import Iterable

import mujoco
import numpy as np

from surefoot.robot._findings import Findings
from surefoot.robot._read.actuators import tendon_gears
from surefoot.robot._read.xml import unused_name

_Eq, _Obj = mujoco.mjtEq, mujoco.mjtObj
_SOLREF, _SOLIMP = (0.004, 1.0), (0.9999, 0.9999, 0.001, 0.5, 2.0)
_MOST_GIVE = 1.7e-7
"""s²: (1 - impedance) (time constant × damping ratio)², to which the give under load is due."""
_MOST_PLAY = {int(mujoco.mjtJoint.mjJNT_HINGE): 0.1, int(mujoco.mjtJoint.mjJNT_SLIDE): 0.002}
"""rad or m. A tendon's range that leaves a joint less than this is a gear's backlash."""


def make_rigid(equality: mujoco.MjsEquality) -> None:
    equality.solref, equality.solimp = _SOLREF, _SOLIMP


def couple_tight_tendons(spec: mujoco.MjSpec, model: mujoco.MjModel, findings: Findings) -> None:
    """Replace each tendon limit that leaves next to no room by an equality at its middle."""
    for index in np.flatnonzero(model.tendon_limited).tolist():
        gears, (lower, upper) = tendon_gears(model, index), model.tendon_range[index]
        room = [abs(gear) * _MOST_PLAY[model.jnt_type[joint]] for joint, gear in gears.items()]
        tendon, offset = spec.tendons[index], (lower + upper) / 2 - model.tendon_length0[index]
        switched_off = tendon.limited == mujoco.mjtLimited.mjLIMITED_FALSE
        if len(gears) < 2 or upper - lower > max(room) or switched_off:
            continue
        tendon.limited = mujoco.mjtLimited.mjLIMITED_FALSE
        names = [model.joint(joint).name for joint in gears]
        equality = spec.add_equality(active=True)
        equality.data[:] = 0
        make_rigid(equality)
        if len(gears) == 2:
            own, other = gears.values()
            equality.type, equality.objtype = _Eq.mjEQ_JOINT, _Obj.mjOBJ_JOINT
            equality.name1, equality.name2 = names
            equality.data[:2] = offset / own, -other / own
        else:
            taken = (each.name for each in spec.tendons)
            tendon.name = tendon.name or unused_name(f"tendon_{index}", taken)
            equality.type, equality.objtype = _Eq.mjEQ_TENDON, _Obj.mjOBJ_TENDON
            equality.name1, equality.data[0] = tendon.name, offset
        message = (
            f"a tendon's range of {lower:g} to {upper:g} ties these joints together. It is taken "
            "as a coupling without play."
        )
        findings.add("info", "tendon-coupling", names, message)


def equality_bodies(model: mujoco.MjModel, index: int) -> list[int]:
    """The bodies that an equality acts on."""
    kind = int(model.eq_type[index])
    ends = [int(end[index]) for end in (model.eq_obj1id, model.eq_obj2id) if end[index] >= 0]
    if kind == _Eq.mjEQ_TENDON:
        return [body for tendon in ends for body in tendon_bodies(model, tendon)]
    if kind == _Eq.mjEQ_JOINT:
        return list(model.jnt_bodyid[ends].tolist())
    if kind not in (_Eq.mjEQ_CONNECT, _Eq.mjEQ_WELD):
        return []
    return model.site_bodyid[ends].tolist() if model.eq_objtype[index] == _Obj.mjOBJ_SITE else ends


def tendon_bodies(model: mujoco.MjModel, tendon: int) -> list[int]:
    wrap = mujoco.mjtWrap
    owners = {wrap.mjWRAP_JOINT: model.jnt_bodyid, wrap.mjWRAP_SITE: model.site_bodyid}
    owners |= dict.fromkeys([wrap.mjWRAP_SPHERE, wrap.mjWRAP_CYLINDER], model.geom_bodyid)
    path = slice(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])
    wraps = zip(map(wrap, model.wrap_type[path]), model.wrap_objid[path], strict=True)
    return [int(owners[kind][part]) for kind, part in wraps if kind in owners]


def soft_under_load(
    model: mujoco.MjModel, bearing: Iterable[int], findings: Findings
) -> tuple[int, ...]:
    """The equalities on any of the `bearing` bodies that would sag under the robot's weight."""
    loaded, (time, ratio) = set(bearing), model.eq_solref.T
    give = (1 - model.eq_solimp[:, 0]) * (time * ratio) ** 2 * (time > 0)
    soft = [
        index
        for index in np.flatnonzero(model.eq_active0 & (give > _MOST_GIVE)).tolist()
        if loaded.issuperset(equality_bodies(model, index) or [0])
    ]
    if soft:
        names = dict.fromkeys(model.body(equality_bodies(model, each)[0]).name for each in soft)
        message = (
            "its loop or coupling bears the robot's weight, and is so soft in the file that it "
            f'would sag. It is made rigid, with solref="{_SOLREF[0]} 1" and solimp="{_SOLIMP[0]} '
            f'{_SOLIMP[1]}". Write those in the file, for other simulations to agree.'
        )
        findings.add("warning", "soft-loop", names, message)
    return tuple(soft)

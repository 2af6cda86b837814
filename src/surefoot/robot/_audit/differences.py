"""Each difference from MuJoCo's own compile of a file that no finding explains becomes one."""

from collections import defaultdict
from pathlib import Path

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.robot._audit.facts import Facts, Key
from surefoot.robot._findings import Findings, Refusal, listed
from surefoot.robot._read.collisions import base_and_first_links
from surefoot.robot._read.compiling import compile_lightly
from surefoot.robot._read.isolate import drop_dangling
from surefoot.robot._read.retired import move_shell_inertias
from surefoot.robot._read.spec_builder import SpecBuilder
from surefoot.robot._recognise.tree import Tree
from surefoot.robot._setup import Setup

_FREE = mujoco.mjtJoint.mjJNT_FREE
_ROUNDING = 1e-4
"""Of a value's largest part. MuJoCo writes six digits, and inertias are kept off their bounds."""
_FLOORS = {"inertia": 1e-11, "passive force": 1e-5}
_REPAIRS = {
    "inertia": {"impossible-inertia"},
    "range": {"placeholder-limit", "joint-range"},
    "strongest torque": {"placeholder-limit"},
    **{each: {"negative-damping"} for each in ("passive force", "dry friction", "rotor inertia")},
}
"""The findings that explain a difference in their own subject."""


def audit(
    file: Path, builder: SpecBuilder, setup: Setup, ours: mujoco.MjModel, findings: Findings
) -> None:
    try:
        theirs = _compile(file, builder.source.mjcf)
    except Refusal as error:
        message = f"it could not be compared with MuJoCo's own reading of it. As it stands, {error}"
        findings.add("info", "not-compared", builder.source.name, message)
        return
    expected, found = (facts.all() for facts in _matched(theirs, ours))
    explained, differing = _Explanations(builder, setup, ours, findings), defaultdict(list)
    for key in {**expected, **found}:
        values = expected.get(key), found.get(key)
        if _differ(key[0], *values) and not explained(key, *values):
            differing[key[0]].append((key[1], *values))
    for quantity, cases in differing.items():
        name, first, second = cases[0]
        message = (
            f"its {quantity} is not as MuJoCo reads the file: for {name}, {_shown(second)} here "
            f"and {_shown(first)} there. The file uses something that Surefoot does not keep."
        )
        findings.add("warning", "differs-from-mujoco", [case[0] for case in cases], message)


def _compile(file: Path, tidied: str) -> mujoco.MjModel:
    """The file as it is; or, where MuJoCo cannot even parse that, as it was tidied."""
    try:
        spec = mujoco.MjSpec.from_file(str(file))
    except ValueError:
        spec = mujoco.MjSpec.from_string(tidied)
        spec.modelfiledir = f"{file.parent}/"
    drop_dangling(spec)
    move_shell_inertias(spec, Findings())
    return compile_lightly(spec)


def _matched(theirs: mujoco.MjModel, ours: mujoco.MjModel) -> tuple[Facts, Facts]:
    """Bodies correspond by their places in the tree, since a file need not name them."""
    tops = np.flatnonzero(theirs.body_parentid == 0)[1:].tolist()
    bodies: dict[int, int] = {}
    # The loader may have put a base of its own under the file's trees.
    roots = (
        [1] if _twin(theirs, tops, ours, 1) else np.flatnonzero(ours.body_parentid == 1).tolist()
    )
    for root in roots:
        if top := _twin(theirs, tops, ours, root):
            tops.remove(top)
            bodies |= {top + k: root + k for k in range(_count(ours, root))}
    joints: dict[int, int] = {}
    for their, our in bodies.items():
        both = _joints(theirs, their), _joints(ours, our)
        if len(both[0]) == len(both[1]):
            joints.update(zip(*both, strict=True))
        else:
            named = {ours.joint(joint).name: joint for joint in both[1]}
            joints |= {j: named[n] for j in both[0] if (n := theirs.joint(j).name) in named}
    labels = {their: ours.body(our).name for their, our in bodies.items()}
    names = {their: ours.joint(our).name for their, our in joints.items()}
    every_body = {body: ours.body(body).name for body in range(roots[0], ours.nbody)}
    our_names = {joints[their]: name for their, name in names.items()}
    return Facts(theirs, labels, names), Facts(ours, every_body, our_names)


def _twin(theirs: mujoco.MjModel, tops: list[int], ours: mujoco.MjModel, root: int) -> int | None:
    like = [
        top
        for top in tops
        if theirs.body(top).name in ("", ours.body(root).name)
        and _count(theirs, top) == _count(ours, root)
    ]
    mass = ours.body_subtreemass[root]
    return min(
        like, key=lambda top: round(abs(theirs.body_subtreemass[top] / mass - 1), 3), default=None
    )


def _count(model: mujoco.MjModel, root: int) -> int:
    """Of the bodies in a subtree, whose ids are consecutive."""
    return 1 + int(np.argmax(np.r_[model.body_parentid[root + 1 :], 0] < root))


def _joints(model: mujoco.MjModel, body: int) -> list[int]:
    return np.flatnonzero((model.jnt_bodyid == body) & (model.jnt_type != _FREE)).tolist()


def _differ(quantity: str, first: Array | None, second: Array | None) -> bool:
    if first is None or second is None or first.shape != second.shape:
        return True
    if np.array_equal(first, second):
        return False
    largest = np.abs(first[np.abs(first) < 999]).max(initial=0)
    floor = _ROUNDING * largest + _FLOORS.get(quantity, 1e-9)
    first, second = first.clip(-1e30, 1e30), second.clip(-1e30, 1e30)
    return not (np.abs(first - second) <= floor + _ROUNDING * np.abs(first)).all()


def _shown(value: Array | None) -> str:
    return "none" if value is None else listed((f"{each:.5g}" for each in value), most=6)


class _Explanations:
    """Whether a finding, or the user's own override, accounts for a difference."""

    def __init__(
        self, builder: SpecBuilder, setup: Setup, model: mujoco.MjModel, findings: Findings
    ) -> None:
        self.found = {(each.code, each.subject) for each in findings.sorted()}
        self.codes = {code for code, _ in self.found}
        self.overrides, fittings = setup.overrides, setup.fittings
        freed = (
            base_and_first_links(Tree(model)) if fittings.floating and not builder.is_free else []
        )
        self.excluded = {" and ".join(sorted(pair)) for pair in (*fittings.excluded, *freed)}
        self.reshaped = {*builder.assets.lost, *fittings.solid, *self.overrides.soles}
        self.driven = {motor.joint for motor in fittings.motors}

    def __call__(self, key: Key, theirs: Array | None, ours: Array | None) -> bool:
        quantity, name = key
        overrides, codes = self.overrides, self.codes
        if any((code, name) in self.found for code in _REPAIRS.get(quantity, ())):
            return True
        lost = ours is None
        match quantity:
            case "strongest torque":
                stated = name in overrides.torque_limits or name in overrides.passive_joints
                return stated or "assumed-motors" in codes
            case "rotor inertia":
                assumed = theirs is not None and not theirs.any() and name in self.driven
                return assumed or name in overrides.rotor_inertia
            case "collision":
                reshaped = not self.reshaped.isdisjoint(name.split(" and "))
                silenced = ("switched-off", "contacts") in self.found
                return reshaped or (name in self.excluded if lost else silenced)
            case "equality" | "tendon" | "tendon's range":
                unmoored = "world" in name.split(" and ") and "held-up" in codes
                coupled = "tendon-coupling" in codes and quantity != "tendon" and not lost
                return coupled or (lost and (unmoored or bool(overrides.locked_joints)))
        return False

"""Overrides that answer why a robot cannot walk, filled in and tried."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.errors import InputError
from surefoot.mechanics import rigid_body, spatial
from surefoot.robot._check.report import ModelReport, check
from surefoot.robot._findings import Finding
from surefoot.robot._names import file_of
from surefoot.robot._overrides import VERSION, Overrides, read_overrides
from surefoot.robot._robot import Robot

_ROUNDS = 3
"""One cause may hide the next."""
_SOLE = 0.3, 0.13, 0.1
"""Of the leg's length: a usual sole's length and width, and its depth below the ankle."""
_MARGIN = 3.0
"""A limit that was too low is raised by this, and in a leg at least to the usual."""
_USUAL_TORQUE, _USUAL_SPEED = 0.5, 3.0
"""Of a joint in a leg of length l: in weights times l, and in sqrt(g/l)."""
_FAR_TOO_LOW = 0.15
"""Of the usual."""
_WIDER = 1.3


@dataclass(frozen=True)
class Remedy:
    """A file of overrides for the robot.

    Attributes:
        toml: Its text, which names the description and keeps any overrides that it had.
        keys: The overrides that were added.
        report: What `check` finds with it.
    """

    toml: str
    keys: tuple[str, ...]
    report: ModelReport


def causes(report: ModelReport) -> tuple[Finding, ...]:
    """The findings on which the verdict rests."""
    obstacles = [each for each in report.findings if each.code == "cannot-walk" and report.robot]
    return (*obstacles, *report.errors)


def find_remedy(robot: str | os.PathLike[str], report: ModelReport, *, walk: bool) -> Remedy | None:
    """`report` is that of `robot`. `None` if it walks, or if no override can be proposed."""
    file, stated = read_overrides(file_of(robot), None)
    added: dict[str, Any] = {}
    values = {key: v for key, v in asdict(stated).items() if v != getattr(Overrides(), key)}
    for _ in range(_ROUNDS):
        if file is None or not (proposed := _proposals(report)):
            break
        more = {
            key: values.get(key, {}) | value if isinstance(value, dict) else value
            for key, value in proposed.items()
        }
        if all(values.get(key) == value for key, value in more.items()):
            break
        try:
            report = check(file, overrides=values | more, walk=walk)
        except InputError:
            break
        values, added = values | more, added | more
    if file is None or not added:
        return None
    return Remedy(_toml({"version": VERSION, "file": file} | values), tuple(added), report)


def _proposals(report: ModelReport) -> dict[str, Any]:
    """A value for each override that a cause names."""
    found: dict[str, Any] = {}
    codes = {finding.code for finding in report.findings}
    if report.trial_walk and "oversized-inertia" in codes:
        return found  # Stronger motors would only hide the fault.
    for cause in causes(report) if report.robot else ():
        for key in re.findall(r"`(\w+)`", cause.message):
            if key in _PROPOSERS and (value := _PROPOSERS[key](report, cause.message)):
                found[key] = value
    return found


def _loaded(report: ModelReport) -> Robot:
    assert report.robot is not None
    return report.robot


def _locked_joints(report: ModelReport, cause: str) -> list[str]:
    _, named, names = cause.partition("`locked_joints` to ")
    return json.JSONDecoder().raw_decode(names)[0] if named else []


def _soles(report: ModelReport, cause: str) -> dict[str, list[list[float]]]:
    robot, soles = _loaded(report), {}
    data = rigid_body.evaluate(robot.model, robot.stance)
    length, width, depth = np.multiply(_SOLE, robot._limbs.leg_length)
    outline = np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]]) * (length, width, 0) / 2
    for foot in (each for each in robot.feet if len(each.polygon) < 3):
        site, body = data.site(foot.site), data.body(foot.bodies[0])
        centre = site.xpos if len(foot.polygon) else body.xpos - (0, 0, depth)
        corners = centre + outline @ site.xmat.reshape(3, 3).T
        soles[foot.bodies[0]] = (
            ((corners - body.xpos) @ body.xmat.reshape(3, 3)).round(3) + 0
        ).tolist()
    return soles


def _raised(robot: Robot, limits: Array, cause: str, usual: float) -> dict[str, float]:
    """New limits for the legs' joints that the cause names or that are far too low, on both sides.

    A file with placeholders, or with motors' values that leave out the gears, is low throughout.
    """
    words, stated = (
        set(re.split(r"[\s,()]+", cause)),
        dict(zip(robot.joint_names, limits, strict=True)),
    )
    raised: dict[str, float] = {}
    for pair in zip(*(foot.joints for foot in robot.feet), strict=False):
        limit = min(stated[name] for name in pair)
        if np.isfinite(limit) and (words & set(pair) or limit < _FAR_TOO_LOW * usual):
            raised |= dict.fromkeys(pair, _rounded(max(_MARGIN * limit, usual)))
    return raised


def _torque_limits(report: ModelReport, cause: str) -> dict[str, float]:
    robot = _loaded(report)
    model, in_legs = robot.model, {name for foot in robot.feet for name in foot.joints}
    usual = _USUAL_TORQUE * robot.mass * spatial.GRAVITY * robot._limbs.leg_length
    raised = _raised(robot, robot.torque_limits, cause, usual)
    data = mujoco.MjData(model)
    data.qpos[:] = robot.stance
    mujoco.mj_forward(model, data)
    for name, limit in zip(robot.joint_names, robot.torque_limits, strict=True):
        held = abs(data.joint(name).qfrc_bias[0])
        if name not in in_legs and held > limit / 2:
            raised[name] = _rounded(_MARGIN * max(held, limit))
    return raised


def _velocity_limits(report: ModelReport, cause: str) -> dict[str, float]:
    robot = _loaded(report)
    usual = _USUAL_SPEED * np.sqrt(spatial.GRAVITY / robot._limbs.leg_length)
    return _raised(robot, robot.velocity_limits, cause, usual)


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")


def _stance_width(report: ModelReport, cause: str) -> float:
    robot = _loaded(report)
    data = rigid_body.evaluate(robot.model, robot.stance)
    left, right = (data.site(foot.site).xpos for foot in robot.feet)
    return round(_WIDER * float(np.linalg.norm(left - right)), 3)


_PROPOSERS: dict[str, Callable[[ModelReport, str], Any]] = {
    "locked_joints": _locked_joints,
    "soles": _soles,
    "stance_width": _stance_width,
    "torque_limits": _torque_limits,
    "velocity_limits": _velocity_limits,
}


def _toml(values: Mapping[str, Any]) -> str:
    lines = [f"{key} = {_value(v)}" for key, v in values.items() if not isinstance(v, Mapping)]
    for key, table in values.items():
        if isinstance(table, Mapping):
            lines += ["", f"[{key}]", *(f"{_value(n)} = {_value(v)}" for n, v in table.items())]
    return "\n".join(lines) + "\n"


def _value(value: Any) -> str:
    """JSON's texts, lists and numbers are TOML's too, but for infinity."""
    if isinstance(value, os.PathLike):
        value = os.path.abspath(value)  # noqa: PTH100 (links stay as they are)
    return "inf" if value == np.inf else json.dumps(value, ensure_ascii=False)

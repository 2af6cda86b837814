"""All that must be known of a network to drive a robot with it, checked against that robot."""

import fnmatch
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from surefoot._arguments import Array, finite_array, number, unknown_name
from surefoot.errors import InputError
from surefoot.policies._observation import ALIASES, CLOCKS, OF_JOINTS, WIDTHS, Term
from surefoot.robot import Robot

VERSION = 1
COMMANDS = ("forward", "left", "turn")
_REQUIRED = {
    "terms": "what the network observes, in order",
    "default_pose": "the joint angles from which it measures and acts",
    "stiffness": "the servos' kp",
    "damping": "the servos' kd",
    "action_scale": "the radians for each unit of its output",
}
_KEYS = (
    *("version", "note", "network", "period", "joints", "inputs", "stride_seconds", "commands"),
    *("history", "history_order", "history_fill", "fall_tilt"),
    *("action_joints", "action_offset", "action_clip", "target_range", *_REQUIRED),
)
_TERM_KEYS = ("scale", "clip", "scale_first", "history", "joints")
_MOST_HISTORY = 10_000
_BEYOND_RANGE = 0.1  # rad by which a default pose may pass a joint's range


@dataclass(frozen=True, kw_only=True, eq=False)
class Description:
    """docs/policies.md defines these. Arrays follow `joints`, or `action_joints` from there on."""

    period: float
    stride_seconds: float
    fall_tilt: float
    commands: Array
    inputs: dict[str, list[Term]]
    by_frame: bool
    fill_with_zeros: bool
    joints: list[str]
    default_pose: Array
    stiffness: Array
    damping: Array
    action_joints: list[str]
    action_scale: Array
    action_offset: Array
    action_clip: float
    target_range: Array


def describe(given: Mapping[str, Any], robot: Robot, first_input: str) -> Description:
    keys = {name: value for name, value in given.items() if value is not None}
    _check_keys(keys)
    joints = _names("joints", keys.get("joints", robot.joint_names), robot.joint_names, robot.name)
    acting = _names("action_joints", keys.get("action_joints", joints), joints, "`joints`")
    pose = _per_joint("default_pose", keys["default_pose"], joints, absent=0.0)
    _check_pose(pose, joints, robot)
    groups = _table("inputs", keys.get("inputs") or {first_input: keys["terms"]})
    inputs = {
        name: [_term(*each, keys, joints, len(acting)) for each in _table("terms", terms).items()]
        for name, terms in groups.items()
    }
    offset = keys.get("action_offset", pose[[joints.index(name) for name in acting]])
    ranges = _table("commands", keys.get("commands", {}), valid=COMMANDS)
    return Description(
        period=number("period", keys.get("period", 0.02), above=0),
        stride_seconds=number("stride_seconds", keys.get("stride_seconds", 1.0), above=0),
        fall_tilt=number("fall_tilt", keys.get("fall_tilt", 1.0), above=0),
        commands=np.hstack([_range(f"commands.{n}", ranges.get(n), 1) for n in COMMANDS]),
        inputs=inputs,
        by_frame=_choice(keys, "history_order", ("term", "frame")) == "frame",
        fill_with_zeros=_choice(keys, "history_fill", ("repeat", "zeros")) == "zeros",
        joints=joints,
        default_pose=pose,
        stiffness=_gains("stiffness", keys, joints),
        damping=_gains("damping", keys, joints),
        action_joints=acting,
        action_scale=_per_joint("action_scale", keys["action_scale"], acting),
        action_offset=_per_joint("action_offset", offset, acting, absent=0.0),
        action_clip=number(
            "action_clip", keys.get("action_clip", math.inf), above=0, infinite=True
        ),
        target_range=_range("target_range", keys.get("target_range"), len(acting)),
    )


def _check_keys(keys: Mapping[str, Any]) -> None:
    if number("version", keys.get("version", VERSION), at_least=1) > VERSION:
        raise InputError(
            f"its description has version {keys['version']}, and this Surefoot reads up to "
            f"{VERSION}. Upgrade Surefoot to run it"
        )
    _table("the description", keys, valid=_KEYS)
    stated = keys.keys() | ({"terms"} if "inputs" in keys else set())
    if missing := [f"{name} ({what})" for name, what in _REQUIRED.items() if name not in stated]:
        raise InputError(
            f"its description lacks {'; '.join(missing)}. "
            "State that in a TOML file with the network's name, beside it"
        )


def _table(name: str, value: Any, *, valid: Sequence[str] | None = None) -> Mapping[str, Any]:
    if not isinstance(value, Mapping) or not (value or valid):
        raise InputError(f"{name} must be a table with at least one key, not {value!r:.80}")
    for key in (key for key in value if valid and key not in valid):
        raise unknown_name(f"key in {name}", key, valid or ())
    return value


def _choice(keys: Mapping[str, Any], name: str, valid: tuple[str, ...]) -> str:
    if (value := keys.get(name, valid[0])) not in valid:
        raise unknown_name(name, value, valid)
    return str(value)


def _names(key: str, names: Any, among: Sequence[str], owner: str) -> list[str]:
    if not isinstance(names, list | tuple) or not all(isinstance(each, str) for each in names):
        raise InputError(f"{key} must be a list of joints' names")
    if missing := [name for name in names if name not in among]:
        raise InputError(f"it needs joints that {owner} does not have: {', '.join(missing)}")
    for name in (name for name in names if names.count(name) > 1):
        raise InputError(f"{key} lists {name} twice")
    return list(names)


def _per_joint(key: str, value: Any, joints: list[str], absent: float | None = None) -> Array:
    """From one number, a list, or a table of names and patterns of which the last match counts."""
    if isinstance(value, Mapping):
        found = dict.fromkeys(joints, absent)
        for pattern, each in value.items():
            if not (matched := [name for name in joints if fnmatch.fnmatchcase(name, pattern)]):
                raise unknown_name(f"joint in {key}", pattern, joints)
            found |= dict.fromkeys(matched, each)
        if missing := [name for name, each in found.items() if each is None]:
            raise InputError(f"{key} gives nothing for {', '.join(missing)}")
        value = list(found.values())
    return _spread(key, value, len(joints))


def _spread(key: str, value: Any, size: int) -> Array:
    if isinstance(value, list) and len(value) != size:
        raise InputError(f"{key} must be one number or a list of {size}, not of {len(value)}")
    return finite_array(key, value if np.ndim(value) else [value] * size, (size,))


def _gains(key: str, keys: Mapping[str, Any], joints: list[str]) -> Array:
    gains = _per_joint(key, keys[key], joints)
    number(key, gains.min(), at_least=0)
    return gains


def _range(key: str, value: Any, size: int) -> Array:
    """(2, size) from [low, high], or from such a pair for each."""
    if value is None:
        return np.outer([-np.inf, np.inf], np.ones(size))
    nested = isinstance(value, list) and value and isinstance(value[0], list)
    low, high = finite_array(key, value if nested else [value] * size, (size, 2)).T
    if (low > high).any():
        raise InputError(f"{key} must be [low, high], not {value}")
    return np.array([low, high])


def _check_pose(pose: Array, joints: list[str], robot: Robot) -> None:
    for name, angle in zip(joints, pose, strict=True):
        low, high = (joint := robot.model.joint(name)).range
        if joint.limited[0] and not low - _BEYOND_RANGE <= angle <= high + _BEYOND_RANGE:
            raise InputError(
                f"its default pose has {name} at {angle:g}, outside {low:.3g} to {high:.3g}. "
                f"It is for another robot than {robot.name}, or for another order of the joints"
            )


def _term(name: str, value: Any, keys: Mapping[str, Any], joints: list[str], actions: int) -> Term:
    kind, known = ALIASES.get(name, name), [*WIDTHS, *OF_JOINTS, "last_action"]
    if kind not in known:
        raise unknown_name("observation term", name, [*known, *ALIASES])
    if kind in CLOCKS and "stride_seconds" not in keys:
        raise InputError(f"the term {name} needs stride_seconds, the period of its clock")
    given = value if isinstance(value, Mapping) else {"scale": value}
    given = _table(f"terms.{name}", given, valid=_TERM_KEYS)
    width, picked = WIDTHS.get(kind, actions), None
    if kind in OF_JOINTS:
        chosen = _names(f"terms.{name}.joints", given.get("joints", joints), joints, "`joints`")
        width, picked = len(chosen), np.array([joints.index(each) for each in chosen])
    elif "joints" in given:
        raise InputError(f"terms.{name} takes no joints")
    history = given.get("history", keys.get("history", 1))
    if number("history", history, at_least=1, at_most=_MOST_HISTORY) % 1:
        raise InputError(f"history must be a whole number, not {history}")
    scale = _spread(f"the scale of {name}", given.get("scale", 1.0), width)
    clip = given.get("clip")
    bounds = None if clip is None else _range(f"the clip of {name}", clip, width)
    return Term(kind, scale, bounds, bool(given.get("scale_first")), int(history), picked)

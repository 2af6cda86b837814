"""The publishers' descriptions of a policy, put into the keys of our own.

Those keys are in docs/policies.md. Every list that leaves here is in the network's joint order.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from surefoot._arguments import optional_module
from surefoot.errors import InputError
from surefoot.policies._files import PolicyFiles, read_own
from surefoot.robot import Robot

Keys = dict[str, Any]
_HOLOSOMA: Keys = {
    "terms": dict.fromkeys(["actions", "command_ang_vel", "command_lin_vel", "dof_pos"], 1.0)
    | dict.fromkeys(["cos_phase", "sin_phase", "projected_gravity"], 1.0)
    | {"base_ang_vel": 0.25, "dof_vel": 0.05},
    "stride_seconds": 1.0,
    "action_scale": 0.25,
    "action_clip": 100.0,
    "history_fill": "zeros",
}


def published_keys(files: PolicyFiles, metadata: Mapping[str, str], robot: Robot) -> Keys:
    """What the publisher says, under whatever our own description says."""
    own = read_own(files.own) if files.own else {}
    source = files.deploy.name if files.deploy else f"the metadata of {files.network.name}"
    try:
        if files.deploy:
            return _unitree(_read_yaml(files.deploy), own.pop("motors", None), robot) | own
        if "dof_names" in metadata:
            return _holosoma(metadata, own)
        if "observation_names" in metadata:
            return _mjlab(metadata, own, robot)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{source} lacks the key {error}") from None
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"{source} is not laid out as its publisher's are: {error}") from None
    if not files.own:
        raise InputError(
            f"nothing says what {files.network.name} observes. It has no metadata of mjlab's or "
            f"holosoma's, and no deploy.yaml or {files.network.stem}.toml lies beside it"
        )
    return own


def _read_yaml(path: Path) -> Any:
    yaml = optional_module("yaml", extra="policies")

    def untagged(loader: Any, tag: str, node: Any) -> Any:
        """Files hold Python's tags. Their values are read, and nothing is run."""
        if not isinstance(node, yaml.SequenceNode):
            return None
        values = loader.construct_sequence(node, deep=True)
        return slice(*values) if tag.endswith("builtins.slice") else values

    loader: Any = type("Loader", (yaml.SafeLoader,), {})
    loader.add_multi_constructor("tag:yaml.org,2002:python/", untagged)
    try:
        return yaml.load(path.read_bytes(), loader)
    except yaml.YAMLError as error:
        raise InputError(f"{path.name} is not valid YAML: {error}") from None


def _unitree(deploy: Keys, motors: Sequence[str] | None, robot: Robot) -> Keys:
    """Its gains are in the motors' order, and all else is in the network's."""
    slots, count = [int(each) for each in deploy["joint_ids_map"]], len(deploy["stiffness"])
    motors = motors or _motors(robot, count)
    if len(motors) != count:
        raise InputError(
            f"deploy.yaml is for a robot with {count} motors and does not name them, but "
            f"{robot.name} has {len(motors)}. If it is the same robot, list its joints in the "
            "maker's order as `motors`, in a TOML file with the network's name"
        )
    joints = [motors[slot] for slot in slots]
    if list(deploy["actions"]) != ["JointPositionAction"]:
        raise InputError(f"only a JointPositionAction can be run, not {list(deploy['actions'])}")
    action = deploy["actions"]["JointPositionAction"]
    keys = {
        "period": deploy["step_dt"],
        "joints": joints,
        "stiffness": [deploy["stiffness"][slot] for slot in slots],
        "damping": [deploy["damping"][slot] for slot in slots],
        "default_pose": deploy["default_joint_pos"],
        "action_joints": _chosen(joints, action.get("joint_ids")),
        "action_scale": action.get("scale") or 1.0,
        "action_offset": action.get("offset") or 0.0,
        "target_range": action.get("clip"),
        "commands": _ranges(deploy.get("commands", {}).get("base_velocity", {}).get("ranges")),
    }
    groups = deploy["observations"]
    first = next(each for each in groups.values() if isinstance(each, dict))
    if "params" in first:
        return keys | {"terms": _unitree_terms(groups, joints, keys)}
    return keys | {"inputs": {n: _unitree_terms(each, joints, keys) for n, each in groups.items()}}


def _unitree_terms(group: Keys, joints: list[str], keys: Keys) -> Keys:
    """The terms of one input. What they say of the whole policy goes into `keys`."""
    terms, scale_first = {}, False
    for name, term in group.items():
        if name == "use_gym_history":
            keys["history_order"] = "frame" if term else "term"
        elif name == "scale_first":
            scale_first = bool(term)
        else:
            params = term.get("params") or {}
            terms[name] = {
                "scale": term.get("scale") or 1.0,
                "clip": term.get("clip"),
                "scale_first": scale_first,
                "history": term.get("history_length") or 1,
            }
            if (ids := (params.get("asset_cfg") or {}).get("joint_ids")) is not None:
                terms[name]["joints"] = _chosen(joints, ids)
            if name == "gait_phase":
                keys["stride_seconds"] = params["period"]
    return terms


def _motors(robot: Robot, count: int) -> list[str]:
    """The robot's joints in the file's order; without the fingers, if that makes `count`."""
    model, palms = robot.model, {robot.model.site(hand.site).bodyid[0] for hand in robot.hands}

    def is_finger(name: str) -> bool:
        body = model.joint(name).bodyid[0]
        while body:
            if (body := model.body_parentid[body]) in palms:
                return True
        return False

    others = [name for name in robot.joint_names if not is_finger(name)]
    return others if len(others) == count else list(robot.joint_names)


def _chosen(joints: list[str], ids: Any) -> list[str]:
    if ids is None or isinstance(ids, slice):
        return joints[ids or slice(None)]
    return [joints[each] for each in ids]


def _ranges(ranges: Keys | None) -> Keys:
    names = {
        "lin_vel_x": "forward",
        "lin_vel_y": "left",
        "ang_vel_z": "turn",
        "ang_vel_yaw": "turn",
    }
    return {names[key]: span for key, span in (ranges or {}).items() if key in names and span}


def _holosoma(metadata: Mapping[str, str], own: Keys) -> Keys:
    """Its terms go into the network in alphabetical order, however they are listed."""
    keys = _HOLOSOMA | {
        "joints": json.loads(metadata["dof_names"]),
        "stiffness": json.loads(metadata["kp"]),
        "damping": json.loads(metadata["kd"]),
        "commands": _ranges(json.loads(metadata.get("command_ranges", "null"))),
    }
    keys |= own
    return keys | {"terms": dict(sorted(keys["terms"].items()))}


def _mjlab(metadata: Mapping[str, str], own: Keys, robot: Robot) -> Keys:
    def numbers(key: str) -> float | list[float]:
        values = [float(each) for each in metadata[key].split(",")]
        return values if len(values) > 1 else values[0]

    keys: Keys = {
        "joints": metadata["joint_names"].split(","),
        "stiffness": numbers("joint_stiffness"),
        "damping": numbers("joint_damping"),
        "default_pose": numbers("default_joint_pos"),
        "action_scale": numbers("action_scale"),
    }
    for name in sorted({"stiffness", "damping"} - own.keys()):
        _require_joint_order(name, keys[name], keys["joints"], robot)
    terms = dict.fromkeys(metadata["observation_names"].split(","), 1.0) | own.get("terms", {})
    # Its `joint_pos` is measured from the default pose.
    named = {"joint_pos_rel" if name == "joint_pos" else name: each for name, each in terms.items()}
    return keys | own | {"terms": named}


def _require_joint_order(name: str, gains: Any, joints: list[str], robot: Robot) -> None:
    """Some versions list gains by actuator, in an order that the file does not give."""
    by_joint = dict(zip(joints, gains, strict=False)) if isinstance(gains, list) else {}
    if len({tuple(map(by_joint.get, foot.joints)) for foot in robot.feet}) > 1:
        raise InputError(
            f"its joint_{name} differs between the legs, so it is listed by actuator, in an order "
            f"that the file does not give. State `{name}` in a TOML file with the network's name"
        )

"""Which motor is which, on each of Unitree's humanoids."""

from dataclasses import dataclass

from surefoot.errors import InputError
from surefoot.hardware.unitree import _messages
from surefoot.hardware.unitree._messages import Struct
from surefoot.robot import Robot


@dataclass(frozen=True)
class Model:
    """One kind of robot.

    Attributes:
        motors: Their joints' names by slot, without any "_joint". An unused slot's is "".
        optional: Those that some variants lack.
        imu: The body that bears it, and its place there in m.
        machine: The `mode_machine` that a twin of the whole robot reports.
    """

    name: str
    command: Struct
    state: Struct
    motors: tuple[str, ...]
    optional: frozenset[str]
    imu: tuple[str, tuple[float, float, float]]
    machine: int


def _sided(side: str, joints: str) -> list[str]:
    return [f"{side}_{joint}" for joint in joints.split()]


def _both(joints: str) -> list[str]:
    return _sided("left", joints) + _sided("right", joints)


_UPPER_ARM = "shoulder_pitch shoulder_roll shoulder_yaw elbow"
_ARMS = _both(f"{_UPPER_ARM} wrist_roll wrist_pitch wrist_yaw")
_WAIST = frozenset({"waist_roll", "waist_pitch"})
_WAIST_AND_WRISTS = _WAIST | frozenset(_both("wrist_pitch wrist_yaw"))
_TORSO_IMU = "torso_link", (-0.04452, -0.01891, 0.27756)
_HG = _messages.HG_COMMAND, _messages.HG_STATE

G1 = Model(
    "G1",
    *_HG,
    (
        *_both("hip_pitch hip_roll hip_yaw knee ankle_pitch ankle_roll"),
        *("waist_yaw", "waist_roll", "waist_pitch", *_ARMS),
    ),
    _WAIST_AND_WRISTS,
    ("pelvis", (0.04525, 0.0, -0.08339)),
    5,
)
H1_2 = Model(
    "H1-2",
    *_HG,
    (*_both("hip_yaw hip_pitch hip_roll knee ankle_pitch ankle_roll"), "torso", *_ARMS),
    frozenset(),
    _TORSO_IMU,
    4,
)
H1 = Model(
    "H1",
    _messages.GO_COMMAND,
    _messages.GO_STATE,
    (
        *_sided("right", "hip_roll hip_pitch knee"),
        *_sided("left", "hip_roll hip_pitch knee"),
        *("torso", "left_hip_yaw", "right_hip_yaw", "", "left_ankle", "right_ankle"),
        *_sided("right", _UPPER_ARM),
        *_sided("left", _UPPER_ARM),
    ),
    frozenset(),
    _TORSO_IMU,
    0,
)
# The joints that each of G1's variants lacks or has locked, by its `mode_machine`.
G1_VARIANTS = {
    **dict.fromkeys((5, 2, 11, 13, 15), frozenset[str]()),
    **dict.fromkeys((4, 1, 10), _WAIST_AND_WRISTS),
    **dict.fromkeys((6, 3, 12, 14, 16), _WAIST),
}
_G1_ARMS_ONLY = 9
_SYNONYMS = {"elbow_pitch": "elbow", "elbow_roll": "wrist_roll"}  # in H1-2's earlier files


def _names(robot: Robot) -> list[str]:
    names = [name.removesuffix("_joint") for name in robot.joint_names]
    for old, new in _SYNONYMS.items():
        names = [name.replace(old, new) for name in names]
    return names


def model_of(robot: Robot) -> tuple[Model, list[int]]:
    """The kind of robot that a file is of, and the slot of each of its joints."""
    names = _names(robot)
    model = min((G1, H1_2, H1), key=lambda each: len(set(names) ^ set(each.motors) - {""}))
    extra = [name for name in names if name not in model.motors]
    missing = [name for name in model.motors if name and name not in (*names, *model.optional)]
    if extra or missing:
        found = [
            f"{what} {', '.join(each[:4])}{' and more' * (len(each) > 4)}"
            for what, each in (("has no motor for", extra), ("also has", missing))
            if each
        ]
        raise InputError(
            f"{robot.name}'s joints are not those of a Unitree G1, H1 or H1-2. The nearest, "
            f"{model.name}, {' and '.join(found)}. Use the maker's file, without driven hands"
        )
    return model, [model.motors.index(name) for name in names]


def machine_of(robot: Robot) -> int:
    """The `mode_machine` of a robot that is just like the file."""
    model, _ = model_of(robot)
    absent = set(model.motors) - set(_names(robot))
    fitting = (machine for machine, lacks in G1_VARIANTS.items() if model is G1 and lacks == absent)
    return next(fitting, model.machine)


def check_variant(robot: Robot, machine: int) -> None:
    """Refuse a G1 whose joints are not the file's. A variant that is unknown is let pass."""
    if model_of(robot)[0] is not G1 or machine not in (*G1_VARIANTS, _G1_ARMS_ONLY):
        return
    if machine == _G1_ARMS_ONLY:
        raise InputError("this G1 says that it has only arms (mode_machine 9)")
    if odd := G1_VARIANTS[machine] ^ (set(G1.motors) - set(_names(robot))):
        raise InputError(
            f"this G1 (mode_machine {machine}) and the file of {robot.name} differ in "
            f"{', '.join(sorted(odd))}. Use the file of its own variant"
        )

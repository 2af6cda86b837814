"""The links of the built-in humanoids' middle and left side, for a height and a mass of 1."""

# ruff: noqa: E501  (the links are a table, with one shape a line)

from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array

Point = tuple[float, float, float]
Section = tuple[float, float, float, float]
"""A level slice of a shell: its height, its middle's x, and its half depth and half width."""


@dataclass(frozen=True)
class LinkShape:
    """A MuJoCo geom. One with a colour is seen, and a solid one collides and has mass."""

    kind: str
    size: tuple[float, ...]
    center: Point = (0, 0, 0)
    end: Point | None = None
    colour: str = ""
    solid: bool = False
    sections: tuple[Section, ...] = ()

    @property
    def volume(self) -> float:
        if self.end is not None:
            length = np.linalg.norm(np.subtract(self.end, self.center))
            return float(np.pi * self.size[0] ** 2 * length)
        return float(np.prod(np.resize(self.size, 3)) * (8 if self.kind == "box" else 4.19))

    def vertices(self) -> Array:
        """Rounded rectangles round the sections, with the shell's two ends bevelled."""
        first, last = np.array(self.sections[0]), np.array(self.sections[-1])
        bevel = (
            np.sign(last[0] - first[0]) * 0.45 * min(*first[2:], *last[2:], abs(last[0] - first[0]))
        )
        rings = [np.array(section) for section in self.sections[1:-1]]
        for angle in np.linspace(0, np.pi / 2, 4):
            rise, inset = bevel * (1 - np.cos(angle)), abs(bevel) * (1 - np.sin(angle))
            rings += [first - [-rise, 0, inset, inset], last - [rise, 0, inset, inset]]
        turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
        x, y = (
            np.sign(wave) * np.abs(wave) ** self.size[0] for wave in (np.cos(turn), np.sin(turn))
        )
        points = [np.column_stack([at + a * x, b * y, z + 0 * x]) for z, at, a, b in rings]
        return np.vstack(points) + self.center


@dataclass(frozen=True)
class Link:
    """A body, and the hinge that it hangs by.

    Attributes:
        range: Degrees.
        torque: The limit, as a share of weight times height.
        speed: The limit in rad/s at a height of 1.7 m.
    """

    name: str
    position: Point
    mass: float
    shapes: list[LinkShape]
    joint: str = ""
    axis: str = "y"
    range: tuple[float, float] = (0, 0)
    torque: float = 0
    speed: float = 0


def _shell(colour: str, *sections: Section, roundness: float = 0.7, y: float = 0) -> LinkShape:
    return LinkShape("mesh", (roundness,), (0, y, 0), colour=colour, sections=sections)


def _ball(
    radius: float, colour: str = "frame", at: Point = (0, 0, 0), solid: bool = False
) -> LinkShape:
    return LinkShape("sphere", (radius,), at, colour=colour, solid=solid)


def _drum(radius: float, half_width: float, colour: str = "frame") -> LinkShape:
    return LinkShape("cylinder", (radius,), (0, -half_width, 0), (0, half_width, 0), colour)


def _bone(radius: float, top: float, bottom: float) -> LinkShape:
    return LinkShape("capsule", (radius,), (0, 0, top), (0, 0, bottom), solid=True)


def _block(size: Point, at: Point, colour: str = "") -> LinkShape:
    return LinkShape("box", size, at, colour=colour, solid=True)


# fmt: off
PELVIS = Link("pelvis", (0, 0, 0.55), 0.13, [
    LinkShape("ellipsoid", (0.05, 0.075, 0.04), (0, 0, 0.012), solid=True),
    _shell("shell", (0.045, 0, 0.043, 0.066), (0.015, 0, 0.05, 0.08), (-0.045, 0.002, 0.028, 0.022)),
])
LEG = [
    Link("hip", (0, 0.06, -0.035), 0.015, [_ball(0.034)], "hip_yaw", "z", (-45, 60), 0.11, 16),
    Link("hip_gimbal", (0, 0, 0), 0.018, [_ball(0.03)], "hip_roll", "x", (-28, 50), 0.17, 16),
    Link("thigh", (0, 0, 0), 0.09, [
        _bone(0.034, -0.06, -0.18),
        _shell("shell", (-0.018, 0.002, 0.04, 0.037), (-0.07, 0.004, 0.044, 0.04), (-0.218, 0.001, 0.028, 0.028)),
        _drum(0.02, 0.037, "accent"),
    ], "hip_pitch", "y", (-130, 45), 0.22, 18),
    Link("shank", (0, 0, -0.238), 0.05, [
        _ball(0.031, "", solid=True),
        _bone(0.026, -0.05, -0.18),
        _drum(0.028, 0.026),
        _drum(0.015, 0.029, "accent"),
        _shell("shell", (-0.018, 0.002, 0.028, 0.027), (-0.07, -0.004, 0.034, 0.03), (-0.218, 0, 0.019, 0.019)),
    ], "knee", "y", (0, 150), 0.28, 20),
    Link("ankle", (0, 0, -0.235), 0.006, [_ball(0.021)], "ankle_pitch", "y", (-60, 45), 0.14, 18),
    Link("foot", (0, 0, 0), 0.016, [
        _block((0.072, 0.032, 0.008), (0.022, 0, -0.034)),
        _shell("frame", (-0.033, 0.022, 0.075, 0.034), (-0.042, 0.022, 0.075, 0.034), roundness=0.4),
        _shell("shell", (-0.008, 0.002, 0.032, 0.021), (-0.026, 0.021, 0.069, 0.031), (-0.038, 0.022, 0.072, 0.032), roundness=0.5),
    ], "ankle_roll", "x", (-30, 30), 0.08, 18),
]
TRUNK = [
    Link("waist", (0, 0, 0.06), 0.03, [
        _shell("frame", (0.04, 0, 0.038, 0.05), (-0.025, 0, 0.036, 0.048), roundness=1),
    ], "waist_yaw", "z", (-70, 70), 0.12, 12),
    Link("torso", (0, 0, 0.01), 0.265, [
        _block((0.048, 0.066, 0.085), (0, 0, 0.125)),
        _shell("shell", (0.222, -0.002, 0.042, 0.078), (0.165, 0.005, 0.06, 0.09), (0.11, 0.004, 0.056, 0.078), (0.018, 0, 0.042, 0.054)),
        _shell("frame", (0.2, -0.052, 0.022, 0.052), (0.07, -0.046, 0.02, 0.042), roundness=0.5),
        LinkShape("ellipsoid", (0.006, 0.022, 0.006), (0.062, 0, 0.165), colour="accent"),
    ], "waist_pitch", "y", (-25, 60), 0.2, 12),
]
ARM = [
    Link("shoulder", (0, 0.115, 0.19), 0.008, [LinkShape("cylinder", (0.024,), (0, -0.045, 0), (0, 0, 0), "frame"), _drum(0.014, 0.0345, "accent")], "shoulder_pitch", "y", (-180, 70), 0.08, 14),
    Link("shoulder_gimbal", (0, 0, 0), 0.008, [_ball(0.034, "shell")], "shoulder_roll", "x", (-20, 150), 0.08, 14),
    Link("upper_arm", (0, 0, 0), 0.022, [
        _bone(0.023, -0.04, -0.13),
        _shell("shell", (-0.022, 0, 0.026, 0.025), (-0.06, 0, 0.028, 0.026), (-0.152, 0, 0.021, 0.021)),
    ], "shoulder_yaw", "z", (-100, 100), 0.045, 14),
    Link("forearm", (0, 0, -0.168), 0.012, [
        _bone(0.02, -0.015, -0.11),
        _drum(0.021, 0.019),
        _drum(0.011, 0.0215, "accent"),
        _shell("shell", (-0.014, 0, 0.021, 0.021), (-0.045, 0, 0.024, 0.023), (-0.136, 0, 0.015, 0.015)),
    ], "elbow", "y", (-150, 0), 0.06, 14),
]
WRIST = [
    Link("wrist", (0, 0, -0.146), 0.003, [_ball(0.015)], "wrist_yaw", "z", (-120, 120), 0.02, 14),
    Link("wrist_gimbal", (0, 0, 0), 0.002, [_ball(0.013)], "wrist_pitch", "y", (-70, 70), 0.02, 14),
    Link("palm", (0, 0, 0), 0.007, [
        _block((0.025, 0.009, 0.04), (0, 0, -0.052)),
        _shell("frame", (-0.008, 0, 0.019, 0.009), (-0.035, 0, 0.026, 0.009), (-0.058, 0, 0.026, 0.009), roundness=0.45),
        *(LinkShape("capsule", (0.006,), (x, 0, -0.055), (x, 0, tip), "shell")
          for x, tip in ((0.019, -0.085), (0.0063, -0.089), (-0.0063, -0.087), (-0.019, -0.08))),
        LinkShape("capsule", (0.0065,), (0.02, 0, -0.024), (0.036, 0, -0.05), "shell"),
    ], "wrist_roll", "x", (-95, 95), 0.02, 14),
]
HEAD = [
    Link("neck", (0, 0, 0.235), 0.008, [
        LinkShape("cylinder", (0.02,), (0, 0, -0.02), (0, 0, 0.03), "frame"),
    ], "neck_yaw", "z", (-90, 90), 0.012, 10),
    Link("head", (0, 0, 0.025), 0.045, [
        LinkShape("ellipsoid", (0.056, 0.048, 0.06), (0.006, 0, 0.06), colour="shell", solid=True),
        LinkShape("ellipsoid", (0.04, 0.041, 0.034), (0.027, 0, 0.06), colour="glass"),
        *(LinkShape("ellipsoid", (0.004, 0.006, 0.008), (0.0615, y, 0.064), colour="light") for y in (0.015, -0.015)),
        LinkShape("cylinder", (0.017,), (0, -0.05, 0.055), (0, 0.05, 0.055), "accent"),
    ], "neck_pitch", "y", (-40, 50), 0.012, 10),
]
# fmt: on

"""The built-in humanoids, from one generator.

Lengths are shares of the height and masses are shares of the whole, near to a human's but with
a robot's wider hips and heavier legs. Each link's inertia is that of its shapes, filled evenly.
"""

from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from surefoot._arguments import unknown_name
from surefoot.robot._builtin.hand import HAND, hand_source
from surefoot.robot._builtin.links import ARM, HEAD, LEG, PELVIS, TRUNK, WRIST, Link, LinkShape
from surefoot.robot._read.source import Source

_COLOURS = {
    "shell": "0.93 0.93 0.91 1",
    "frame": "0.16 0.18 0.22 1",
    "accent": "0.95 0.45 0.13 1",
    "glass": "0.03 0.05 0.09 1",
    "light": "0.35 0.85 1 1",
}
_REFERENCE_HEIGHT = 1.7
_ALL_SHARES = sum(link.mass for link in (PELVIS, *TRUNK, *HEAD, *2 * (LEG + ARM + WRIST)))


@dataclass(frozen=True)
class Proportions:
    """What sets one humanoid apart.

    Attributes:
        height: m, with straight legs.
        mass: kg.
        wrists: Whether the arms have seven joints rather than four.
    """

    height: float
    mass: float
    wrists: bool = True


BUILT_IN_ROBOTS = {
    "humanoid": Proportions(1.7, 60.0),
    "small": Proportions(0.5, 3.0, wrists=False),
    "small-7": Proportions(0.5, 3.0),
}
NAMES = (*BUILT_IN_ROBOTS, HAND)


def builtin_source(name: str) -> Source:
    if name == HAND:
        return hand_source()
    if name not in BUILT_IN_ROBOTS:
        raise unknown_name("built-in robot", name, NAMES)
    generator = _Generator(name, BUILT_IN_ROBOTS[name])
    text = tostring(generator.mjcf, encoding="unicode")
    return Source(name, text, "MJCF", velocity_limits=generator.speeds)


def _text(values: object) -> str:
    return " ".join(f"{value + 0.0:.6g}" for value in np.ravel(values))  # type: ignore[call-overload]


class _Generator:
    def __init__(self, name: str, build: Proportions) -> None:
        self.build = build
        self.speeds: dict[str, float] = {}
        self.mjcf = Element("mujoco", model=name)
        SubElement(self.mjcf, "compiler", angle="radian")
        self.asset = SubElement(self.mjcf, "asset")
        for colour, rgba in _COLOURS.items():
            glow = "0.9" if colour == "light" else "0"
            SubElement(
                self.asset, "material", name=colour, rgba=rgba, specular="0.35", emission=glow
            )
        world = SubElement(self.mjcf, "worldbody")
        self.actuator = SubElement(self.mjcf, "actuator")
        pelvis = self._chain(world, [PELVIS])
        pelvis.insert(0, Element("freejoint", name="floating_base"))
        for side in (1, -1):
            self._chain(pelvis, LEG, side)
        chest = self._chain(pelvis, TRUNK)
        for side in (1, -1):
            self._chain(self._chain(chest, ARM, side), WRIST, side, jointed=build.wrists)
        self._chain(chest, HEAD)

    def _chain(
        self, body: Element, links: list[Link], side: int = 0, jointed: bool = True
    ) -> Element:
        """Hang `links` from `body`, mirrored for the right side. Returns the last."""
        prefix, mirror = ("", "left_", "right_")[side], np.array([1, side or 1, 1])
        for link in links:
            position = self.build.height * mirror * link.position
            body = SubElement(body, "body", name=prefix + link.name, pos=_text(position))
            if link.joint and jointed:
                self._joint(body, prefix + link.joint, link, side)
            bulk = [shape for shape in link.shapes if shape.solid] or link.shapes[:1]
            for index, shape in enumerate(link.shapes):
                mass = (
                    self.build.mass
                    * link.mass
                    / _ALL_SHARES
                    * shape.volume
                    / sum(each.volume for each in bulk)
                )
                self._shape(
                    body, f"{prefix}{link.name}_{index}", shape, mirror, mass * (shape in bulk)
                )
        return body

    def _joint(self, body: Element, name: str, link: Link, side: int) -> None:
        """Torque scales with weight times height, and speed with a pendulum's frequency."""
        build = self.build
        torque = float(f"{link.torque * 9.81 * build.mass * build.height:.3g}")
        self.speeds[name] = round(link.speed * (_REFERENCE_HEIGHT / build.height) ** 0.5, 1)
        lower, upper = np.radians(link.range)
        mirrored = side < 0 and link.axis != "y"
        SubElement(
            body,
            "joint",
            name=name,
            axis=_text(np.eye(3)["xyz".index(link.axis)]),
            range=_text([-upper, -lower] if mirrored else [lower, upper]),
            armature=_text(2e-4 * torque * (_REFERENCE_HEIGHT / build.height) ** 0.5),
            damping=_text(0.02 * torque / self.speeds[name]),
        )
        SubElement(
            self.actuator, "motor", name=name, joint=name, ctrlrange=_text([-torque, torque])
        )

    def _shape(
        self, body: Element, name: str, shape: LinkShape, mirror: np.ndarray, mass: float
    ) -> None:
        height = self.build.height
        geom = SubElement(body, "geom", name=name, type=shape.kind, mass=repr(mass))
        if shape.kind == "mesh":
            vertices = _text(height * mirror * shape.vertices())
            SubElement(self.asset, "mesh", name=name, vertex=vertices, smoothnormal="true")
            geom.set("mesh", name)
        elif shape.end is not None:
            geom.set("fromto", _text(height * mirror * np.array([shape.center, shape.end])))
            geom.set("size", _text(height * shape.size[0]))
        else:
            geom.set("pos", _text(height * mirror * shape.center))
            geom.set("size", _text(height * np.array(shape.size)))
        geom.set("material", shape.colour or "frame")
        geom.set("group", "2" if shape.colour else "3")
        if not shape.solid:
            geom.attrib.update(contype="0", conaffinity="0")

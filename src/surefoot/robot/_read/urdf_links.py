"""The contents of a URDF link as MJCF: its inertial, its visual and its collision shapes."""

from collections.abc import Sequence
from pathlib import PureWindowsPath
from xml.etree.ElementTree import Element, SubElement

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import matrix_of
from surefoot.robot._findings import Findings
from surefoot.robot._read.xml import join_numbers, split_numbers, unused_name

_GREY = (0.72, 0.74, 0.77, 1.0)
_ROLES = {
    "visual": {"contype": "0", "conaffinity": "0", "group": "2"},
    "collision": {"group": "3"},
}


class Attributes:
    """The numbers in one element. A bad one becomes a finding, and its default stands in."""

    def __init__(self, element: Element, subject: str, findings: Findings) -> None:
        self.element, self.subject, self.findings = element, subject, findings

    def numbers(
        self, path: str, name: str, default: Sequence[float], *, infinite: bool = False
    ) -> list[float]:
        child = self.element.find(path)
        text = "" if child is None else child.get(name, "")
        if child is None or not text.strip():
            return list(default)
        try:
            values = split_numbers(text, infinite=infinite)
            if name == "scale" and len(values) == 1:
                values *= 3
            if len(values) != len(default):
                raise ValueError(f"{len(default)} number(s) are needed, with decimal points")
        except ValueError as error:
            message = f'<{child.tag} {name}="{text[:80]}"> cannot be used: {error}.'
            self.findings.block("bad-number", self.subject, message)
            return list(default)
        return values

    def number(self, path: str, name: str, default: float, *, infinite: bool = False) -> float:
        return float(self.numbers(path, name, [default], infinite=infinite)[0])

    def quaternion(self) -> Array:
        quaternion = np.zeros(4)
        mujoco.mju_euler2Quat(quaternion, self.numbers("origin", "rpy", (0, 0, 0)), "XYZ")
        if self.element.find("origin[@quat_xyzw]") is None:
            return quaternion
        stated = np.roll(self.numbers("origin", "quat_xyzw", (0, 0, 0, 1)), 1)
        length = np.linalg.norm(stated)
        if not length or (quaternion[0] != 1 and abs(quaternion @ stated) < 0.9999 * length):
            fault = "disagrees with its rpy. Keep one" if length else "is zero. Give a unit one"
            self.findings.block("bad-number", self.subject, f"an <origin>'s quat_xyzw {fault}.")
            return quaternion
        return stated / length

    def pose(self) -> dict[str, str]:
        position = self.numbers("origin", "xyz", (0, 0, 0))
        return {"pos": join_numbers(position), "quat": join_numbers(self.quaternion())}


class LinkWriter:
    """Writes links into bodies, and the meshes they use into `asset`."""

    def __init__(self, robot: Element, asset: Element, findings: Findings) -> None:
        self.asset, self.findings = asset, findings
        self.meshes: dict[tuple[str, str], str] = {}
        self.colours = {
            material.get("name"): colour
            for material in robot.iter("material")
            if material.get("name") and (colour := _colour(material))
        }

    def write(self, link: Element, body: Element) -> None:
        name = link.attrib["name"]
        inertial = link.find("inertial")
        self._write_inertial(
            Attributes(Element("inertial") if inertial is None else inertial, name, self.findings),
            body,
        )
        for role, attributes in _ROLES.items():
            for element in link.findall(role):
                fields = Attributes(element, name, self.findings)
                if shape := self._shape(fields):
                    rgba = join_numbers(self._rgba(element.find("material")))
                    SubElement(body, "geom", attributes | shape | fields.pose(), rgba=rgba)

    @staticmethod
    def _write_inertial(fields: Attributes, body: Element) -> None:
        xx, yy, zz, xy, xz, yz = (
            fields.number("inertia", f"i{axes}", 0) for axes in ("xx", "yy", "zz", "xy", "xz", "yz")
        )
        axes = matrix_of(fields.quaternion())
        tensor = axes @ np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]) @ axes.T
        SubElement(
            body,
            "inertial",
            pos=fields.pose()["pos"],
            mass=repr(fields.number("mass", "value", 0)),
            fullinertia=join_numbers(tensor[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]),
        )

    def _rgba(self, material: Element | None) -> Sequence[float]:
        if material is None:
            return _GREY
        return _colour(material) or self.colours.get(material.get("name")) or _GREY

    def _shape(self, fields: Attributes) -> dict[str, str] | None:
        shape = fields.element.find("geometry/*")
        kind = "" if shape is None else shape.tag.rpartition(":")[2]
        if shape is None or kind not in ("box", "sphere", "cylinder", "capsule", "mesh"):
            message = f"a <{fields.element.tag}> has no geometry that URDF defines; it is left out."
            self.findings.add("warning", "empty-shape", fields.subject, message)
            return None
        sizes = Attributes(shape, fields.subject, self.findings)
        if kind == "mesh":
            scale = join_numbers(sizes.numbers(".", "scale", (1, 1, 1)))
            return {"type": kind, "mesh": self._mesh(shape.get("filename", "").strip(), scale)}
        if kind == "box":
            size = [side / 2 for side in sizes.numbers(".", "size", (0, 0, 0))]
        else:
            size = [sizes.number(".", "radius", 0), sizes.number(".", "length", 0) / 2]
        return {"type": kind, "size": join_numbers(size)}

    def _mesh(self, file: str, scale: str) -> str:
        if (file, scale) not in self.meshes:
            name = unused_name(PureWindowsPath(file).stem or "mesh", self.meshes.values())
            self.meshes[file, scale] = name
            SubElement(self.asset, "mesh", name=name, file=file or "(unnamed)", scale=scale)
        return self.meshes[file, scale]


def _colour(material: Element) -> list[float] | None:
    """A bad colour is no reason to refuse a robot."""
    rgba = Attributes(material, "", Findings()).numbers("color", "rgba", [-1] * 4)
    return rgba if min(rgba) >= 0 and max(rgba) <= 1 else None

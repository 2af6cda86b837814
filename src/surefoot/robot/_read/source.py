"""A URDF or MJCF file, read into one MJCF text that nothing has yet repaired."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from surefoot._arguments import Array
from surefoot.errors import InputError
from surefoot.robot._findings import Findings
from surefoot.robot._read.mjcf import exported_speeds, flatten_mjcf, gather_under_one_root
from surefoot.robot._read.urdf import convert_urdf
from surefoot.robot._read.xml import parse_xml, read_text

Limits = dict[str, float]


@dataclass(frozen=True)
class Source:
    """A robot's description.

    Attributes:
        mjcf: The model, with includes expanded. Asset files are named as the maker wrote them.
        format: "URDF" or "MJCF".
        folders: Where to look for asset files, the description's own folder first.
        packages: The folder of each ROS package that the user named.
        velocity_limits: By joint, as stated.
        hulls: The corners of each collision mesh, once read, so that a copy needs no files.
        inertials: Likewise, what MuJoCo inferred for each body: mass, centre, moments and axes.
    """

    name: str
    mjcf: str
    format: str
    folders: tuple[Path, ...] = ()
    packages: dict[str, Path] = field(default_factory=dict)
    velocity_limits: Limits = field(default_factory=dict)
    hulls: dict[str, Array] = field(default_factory=dict)
    inertials: dict[str, tuple[float, Array, Array, Array]] = field(default_factory=dict)


def read_source(path: Path, packages: dict[str, Path], findings: Findings) -> Source:
    root = parse_xml(read_text(path))
    path = path.absolute()
    speeds: Limits = {}
    if root.tag == "robot":
        _refuse_xacro(root, path)
        kind, folders = "URDF", [path.parent]
        root, speeds = convert_urdf(root, findings)
    elif root.tag in ("mujoco", "mujocoinclude"):
        kind, folders = "MJCF", flatten_mjcf(root, path, findings)
        speeds = exported_speeds(root)
    else:
        raise _not_a_robot(root)
    if path.is_symlink():
        folders.insert(0, path.resolve().parent)
    gather_under_one_root(root, findings)
    name = root.get("model") or path.stem
    return Source(name, tostring(root, encoding="unicode"), kind, tuple(folders), packages, speeds)


def _not_a_robot(root: Element) -> InputError:
    hint = " SDF is not read: export the model as URDF." if root.tag == "sdf" else ""
    return InputError(
        f"it is not a robot description: its root element is <{root.tag}>, where URDF has "
        f"<robot> and MJCF has <mujoco>.{hint}"
    )


def _refuse_xacro(robot: Element, path: Path) -> None:
    """Expanded files often keep the xacro namespace, and macros in Gazebo tags: those pass."""
    parts = [child for child in robot if child.tag not in ("gazebo", "transmission")]
    if any(
        element.tag.startswith("xacro:") or any("${" in text for text in element.attrib.values())
        for part in parts
        for element in part.iter()
    ):
        raise InputError(
            "it is a xacro template, whose macros are programs that Surefoot does not run. "
            "Expand it first, with its ROS workspace sourced if it uses $(find ...): "
            f"pip install xacro && xacro {shlex.quote(str(path))} > robot.urdf"
        )

"""A URDF or MJCF file, read into one MJCF text that nothing has yet repaired."""

from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from surefoot._arguments import Array
from surefoot.errors import InputError
from surefoot.robot._findings import Findings
from surefoot.robot._overrides import Overrides
from surefoot.robot._read import xacro_files
from surefoot.robot._read.mjcf import Homes, exported_speeds, flatten_mjcf, gather_under_one_root
from surefoot.robot._read.urdf import convert_urdf
from surefoot.robot._read.xml import parse_xml, read_bytes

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
        homes: Where to look for each mesh of an MJCF file, which depends on who declares it.
        hulls: The corners of each collision mesh, once read, so that a copy needs no files.
        inertials: Likewise, what MuJoCo inferred for each body: mass, centre, moments and axes.
    """

    name: str
    mjcf: str
    format: str
    folders: tuple[Path, ...] = ()
    packages: dict[str, Path] = field(default_factory=dict)
    velocity_limits: Limits = field(default_factory=dict)
    homes: Homes = field(default_factory=dict)
    hulls: dict[str, Array] = field(default_factory=dict)
    inertials: dict[str, tuple[float, Array, Array, Array]] = field(default_factory=dict)


def read_source(path: Path, stated: Overrides, findings: Findings, *, xacro: bool = True) -> Source:
    root, path, packages = parse_xml(read_bytes(path)), path.absolute(), stated.packages
    if xacro_files.is_template(root):
        if not xacro:
            raise InputError("it is a xacro template, which is a program, and is not run unasked.")
        root = parse_xml(xacro_files.expand(path, stated.xacro_args, packages))
    elif stated.xacro_args:
        raise InputError("it is no xacro template, so it takes no `xacro_args`.")
    speeds: Limits = {}
    homes: Homes = {}
    if root.tag == "robot":
        kind, folders = "URDF", [path.parent]
        root, speeds = convert_urdf(root, findings)
    elif root.tag in ("mujoco", "mujocoinclude"):
        kind, (folders, homes) = "MJCF", flatten_mjcf(root, path, findings)
        speeds = exported_speeds(root)
    else:
        raise _not_a_robot(root)
    if path.is_symlink():
        folders.insert(0, path.resolve().parent)
    gather_under_one_root(root, findings)
    name = root.get("model") or path.stem
    text = tostring(root, encoding="unicode")
    return Source(name, text, kind, tuple(folders), packages, speeds, homes)


def _not_a_robot(root: Element) -> InputError:
    hint = " SDF is not read: export the model as URDF." if root.tag == "sdf" else ""
    return InputError(
        f"it is not a robot description: its root element is <{root.tag}>, where URDF has "
        f"<robot> and MJCF has <mujoco>.{hint}"
    )

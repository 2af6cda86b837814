"""A URDF or MJCF file, read into one MJCF text that nothing has yet repaired."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from surefoot._arguments import Array
from surefoot.errors import InputError
from surefoot.robot._findings import Findings
from surefoot.robot._overrides import Overrides
from surefoot.robot._read import xacro_files
from surefoot.robot._read.mjcf import Homes, exported_speeds, flatten_mjcf, gather_under_one_root
from surefoot.robot._read.retired import modernise
from surefoot.robot._read.urdf import Limits, convert_urdf
from surefoot.robot._read.xml import parse_xml, read_bytes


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
        torque_limits: Of a URDF's driven joints. `None` leaves the matter to the actuators.
        file: The MJCF file, for MuJoCo to read for itself.
        needs_baking: Whether it says things that only MuJoCo's compiler can spell out.
        poses: The keyframes that baking has taken out of `mjcf`.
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
    torque_limits: Limits | None = None
    file: Path | None = None
    needs_baking: bool = False
    poses: dict[str, Array] = field(default_factory=dict)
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
    if root.tag == "robot":
        root, torques, speeds = convert_urdf(root, findings)
        source = Source("", "", "URDF", (path.parent,), packages, speeds, torque_limits=torques)
    elif root.tag in ("mujoco", "mujocoinclude"):
        parts = flatten_mjcf(root, path, findings)
        modernise(root, findings)
        source = Source("", "", "MJCF", parts.folders, packages, exported_speeds(root), parts.homes)
        source = replace(source, file=path, needs_baking=parts.needs_baking)
    else:
        raise _not_a_robot(root)
    gather_under_one_root(root, findings)
    return replace(
        source,
        name=root.get("model") or path.stem,
        mjcf=tostring(root, encoding="unicode"),
        folders=(path.resolve().parent,) * path.is_symlink() + source.folders,
    )


def _not_a_robot(root: Element) -> InputError:
    hint = " SDF is not read: export the model as URDF." if root.tag == "sdf" else ""
    return InputError(
        f"it is not a robot description: its root element is <{root.tag}>, where URDF has "
        f"<robot> and MJCF has <mujoco>.{hint}"
    )

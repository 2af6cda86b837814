"""What a URDF says that may bear on its physics, and that the reader does not use."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from surefoot.robot._findings import Findings, Severity

_USED = {
    "link": ("name type", "inertial collision"),
    "inertial": ("", "origin mass inertia"),
    "collision": ("name group", "origin geometry"),
    "geometry": ("name", "box sphere cylinder capsule mesh"),
    "joint": ("name type dont_collapse", "origin parent child axis limit dynamics mimic"),
    "origin": ("xyz rpy quat_xyzw", ""),
    "mass": ("value", ""),
    "inertia": ("ixx ixy ixz iyy iyz izz", ""),
    "box": ("size", ""),
    "sphere": ("radius", ""),
    "cylinder": ("radius length", ""),
    "capsule": ("radius length", ""),
    "mesh": ("filename scale", ""),
    "parent": ("link", ""),
    "child": ("link", ""),
    "axis": ("xyz", ""),
    "limit": ("lower upper effort velocity", ""),
    "dynamics": ("damping friction", ""),
    "mimic": ("joint multiplier offset", ""),
}
"""The attributes and the children that are read, of each element."""
_NO_PHYSICS = {"visual", "material", "calibration", "sensor", "ros2_control", "gazebo"}
_UNREAD_BY_TYPE = {"planar": "limit dynamics mimic", "spherical": "limit dynamics mimic"}
_GAZEBO_PHYSICS = {
    tag: f"Gazebo's setting of {what}"
    for what, tags in {
        "contacts": "mu mu1 mu2 kp kd fdir1 selfCollide self_collide",
        "springs": "springStiffness springReference",
        "gravity and drag": "dampingFactor turnGravityOff static",
    }.items()
    for tag in tags.split()
}
_REMEDIES = {
    "<safety_controller>": "Only <limit> bounds a joint: copy the soft limits there to keep them.",
    "<mechanicalReduction>": "Limits are taken as the joint's own, after any gear.",
}
_DEFAULT_REMEDY = "If it matters, say it in standard URDF, or describe the robot in MJCF."

Unused = Iterator[tuple[Severity, str]]


def report_unused(robot: Element, loop_tags: tuple[str, ...], findings: Findings) -> None:
    """One finding for each kind of thing, with the links or joints that have it."""
    owners: dict[tuple[Severity, str], list[str]] = defaultdict(list)
    for part in robot:
        if part.tag not in loop_tags:
            for kind in _of_part(part):
                owners[kind].append(part.get("name") or part.get("reference") or f"<{part.tag}>")
    for (severity, what), names in owners.items():
        message = f"{what} is not used. {_REMEDIES.get(what, _DEFAULT_REMEDY)}"
        findings.add(severity, "unused", dict.fromkeys(names), message)


def _of_part(part: Element) -> Unused:
    if part.tag in ("link", "joint"):
        yield from _within(part)
        for tag in _UNREAD_BY_TYPE.get(part.get("type", ""), "").split():
            if part.find(tag) is not None:
                yield "warning", f"the <{tag}> of a {part.get('type')} joint"
    elif part.tag == "gazebo":
        for each in part.iter():
            if each.tag in _GAZEBO_PHYSICS:
                yield "info", _GAZEBO_PHYSICS[each.tag]
        if part.find("joint") is not None:
            yield "warning", "Gazebo's <joint>, which may close a loop,"
    elif part.tag == "transmission":
        if len(part.findall("joint")) > 1:
            yield "warning", "a <transmission> that couples joints"
        if any(_number(each.text) not in (1, None) for each in part.iter("mechanicalReduction")):
            yield "info", "<mechanicalReduction>"
    elif part.tag == "mujoco":
        for each in part:
            if each.tag not in ("compiler", "visual", "size", "statistic"):
                yield "warning", f"MuJoCo's <{each.tag}>"
            for name in ("boundmass", "boundinertia", "settotalmass", "inertiafromgeom"):
                if name in each.attrib:
                    yield "info", f"MuJoCo's {name}"
    elif part.tag not in _NO_PHYSICS:
        yield "info", f"<{part.tag}>"


def _within(element: Element) -> Unused:
    attributes, children = (names.split() for names in _USED[_plain(element.tag)])
    for name in element.attrib:
        if name not in attributes and not name.startswith("xmlns"):
            yield "warning", f"the attribute {name} of <{element.tag}>"
    counts = Counter(child.tag for child in element if _plain(child.tag) in children)
    for tag, count in counts.items():
        if (count > 1 and tag != "collision") or (element.tag == "geometry" and len(counts) > 1):
            yield "warning", f"more than one {'shape' if element.tag == 'geometry' else tag}"
    for child in element:
        if _plain(child.tag) in children:
            yield from _within(child)
        elif child.tag == "safety_controller":
            yield "warning" if _narrows(child, element.find("limit")) else "info", f"<{child.tag}>"
        elif child.tag not in _NO_PHYSICS:
            extension = element.tag in ("link", "joint") and not _nearly_known(child.tag)
            yield "info" if extension else "warning", f"<{child.tag}> in <{element.tag}>"


def _nearly_known(tag: str) -> bool:
    """Whether it is one of URDF's own elements, misplaced or misspelt."""
    return bool(difflib.get_close_matches(tag.lower(), _USED, cutoff=0.8))


def _plain(tag: str) -> str:
    """Drake's capsule is read as any other."""
    return "capsule" if tag.endswith(":capsule") else tag


def _narrows(soft: Element, hard: Element | None) -> bool:
    """Whether soft limits take more than a tenth from a joint's range."""
    inner = [_number(soft.get(f"soft_{end}_limit")) for end in ("lower", "upper")]
    outer = [None if hard is None else _number(hard.get(end)) for end in ("lower", "upper")]
    if inner[0] is None or inner[1] is None or outer[0] is None or outer[1] is None:
        return False
    return inner[1] - inner[0] < 0.9 * (outer[1] - outer[0])


def _number(text: str | None) -> float | None:
    try:
        return float(text or "")
    except ValueError:
        return None

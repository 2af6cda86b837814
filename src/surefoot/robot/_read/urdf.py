"""URDF to MJCF, element by element. Nothing is merged, fused or repaired here."""

import math
from collections import Counter, defaultdict
from xml.etree.ElementTree import Element, SubElement

from surefoot.errors import InputError
from surefoot.robot._findings import Findings, listed
from surefoot.robot._read.motors import PLACEHOLDER_SPEED
from surefoot.robot._read.urdf_links import Attributes, LinkWriter
from surefoot.robot._read.urdf_unused import report_unused
from surefoot.robot._read.xml import MAX_DEPTH, MAX_LINKS, join_numbers, unused_name

Limits = dict[str, float]
_JOINT_TYPES = {"revolute": "hinge", "continuous": "hinge", "prismatic": "slide"}
_OTHER_TYPES = ("fixed", "floating", "planar", "spherical")
_LOOP_TAGS = ("loop_joint", "constraint", "drake:ball_constraint", "drake:linear_bushing_rpy")
_GEARED = {"solref": "0.004 1", "solimp": "0.99 0.999 0.001"}
"""A mimic joint is a gear or a linkage, far stiffer than MuJoCo's default equality."""


def convert_urdf(robot: Element, findings: Findings) -> tuple[Element, Limits, Limits]:
    """The model as MJCF, the torque limit of each joint that mimics no other, and speed limits."""
    links = _by_name(robot, "link", findings)
    if not links:
        raise InputError("it has no <link>, so it describes no robot.")
    if len(links) > MAX_LINKS:
        raise InputError(f"it has {len(links):,} links; the limit is {MAX_LINKS:,}.")
    parent_joints = _parent_joints(_by_name(robot, "joint", findings), links, findings)
    writer = _Writer(robot, links, parent_joints, findings)
    for name in links:
        if name not in parent_joints:
            writer.write_root(name)
    if cycle := [name for name in links if name not in writer.written]:
        findings.block(
            "link-cycle",
            cycle[0],
            f"the joints form a cycle, so these links have no root: {listed(cycle, most=40)}. URDF "
            "is a tree: remove one joint, and close the loop with an MJCF equality.",
        )
    writer.write_couplings()
    for loop in (child for child in robot if child.tag in _LOOP_TAGS):
        findings.add(
            "warning",
            "ignored-loop",
            loop.get("name", loop.tag),
            f"<{loop.tag}> is not standard URDF, and its loop is left open. Describe the robot "
            "in MJCF, with an equality.",
        )
    report_unused(robot, _LOOP_TAGS, findings)
    return writer.mjcf, writer.torques, writer.speeds


def _by_name(robot: Element, tag: str, findings: Findings) -> dict[str, Element]:
    elements = robot.findall(tag)
    for name, count in Counter(element.get("name") for element in elements).items():
        if not name:
            findings.block("missing-name", f"<{tag}>", f"a {tag} has no name. Give it one.")
        elif count > 1:
            message = f"duplicate name: {count} {tag}s have it. Give each its own."
            findings.block("duplicate-name", name, message)
    return {name: element for element in elements if (name := element.get("name"))}


def _link_of(joint: Element, end: str) -> str:
    element = joint.find(end)
    return "" if element is None else element.get("link", "")


def _parent_joints(
    joints: dict[str, Element], links: dict[str, Element], findings: Findings
) -> dict[str, Element]:
    """The joint that each link hangs from."""
    result: dict[str, Element] = {}
    for name, joint in joints.items():
        parent, child = _link_of(joint, "parent"), _link_of(joint, "child")
        if parent == "world":
            links.setdefault(parent, Element("link", name=parent))
        if absent := [end for end in (parent, child) if end not in links]:
            message = f"it joins the link {absent[0]!r}, which is not defined. Define or rename it."
            findings.block("unknown-link", name, message)
        elif child in result:
            findings.block(
                "link-cycle",
                child,
                f"it is the child of both {result[child].get('name')} and {name}, which makes a "
                "cycle. URDF is a tree: remove one, and close the loop with an MJCF equality.",
            )
        else:
            result[child] = joint
    return result


class _Writer:
    def __init__(
        self,
        robot: Element,
        links: dict[str, Element],
        parent_joints: dict[str, Element],
        findings: Findings,
    ) -> None:
        self.mjcf = Element("mujoco", model=robot.get("name", ""))
        compiler = SubElement(self.mjcf, "compiler", angle="radian")
        for hint in robot.findall("mujoco/compiler[@meshdir]"):
            compiler.set("meshdir", hint.attrib["meshdir"])
        self.link_writer = LinkWriter(robot, SubElement(self.mjcf, "asset"), findings)
        self.world = SubElement(self.mjcf, "worldbody")
        self.links, self.parent_joints, self.findings = links, parent_joints, findings
        self.children = defaultdict(list)
        for child, joint in parent_joints.items():
            self.children[_link_of(joint, "parent")].append(child)
        self.written: set[str] = set()
        self.movable: dict[str, Element] = {}
        self.torques: Limits = {}
        self.speeds: Limits = {}

    def write_root(self, name: str) -> None:
        """A root named "world" is the world itself, by ROS's convention and MuJoCo's."""
        if name != "world" or not self.children[name]:
            self._write(name, self.world, 0)
            return
        self.written.add(name)
        for child in self.children[name]:
            self._write(child, self.world, 0)

    def _write(self, name: str, parent: Element, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise InputError(f"a chain of its links is longer than the limit of {MAX_DEPTH}.")
        self.written.add(name)
        joint = self.parent_joints.get(name)
        if joint is not None and joint.get("type") == "floating":
            parent = self.world
        label = unused_name(name, self.links) if name == "world" else name
        body = SubElement(parent, "body", name=label)
        if joint is not None:
            self._write_joint(joint, body)
        self.link_writer.write(self.links[name], body)
        for child in self.children[name]:
            self._write(child, body, depth + 1)

    def _write_joint(self, joint: Element, body: Element) -> None:
        name, kind = joint.attrib["name"], joint.get("type", "")
        fields = Attributes(joint, name, self.findings)
        body.attrib.update(fields.pose())
        if kind == "floating":
            SubElement(body, "freejoint", name=name)
        elif kind == "spherical":
            SubElement(body, "joint", name=name, type="ball")
        elif kind == "planar":
            self._write_planar(name, fields.numbers("axis", "xyz", (1, 0, 0)), body)
        elif kind in _JOINT_TYPES:
            self.movable[name] = joint
            element = SubElement(body, "joint", name=name, type=_JOINT_TYPES[kind])
            element.set("axis", join_numbers(fields.numbers("axis", "xyz", (1, 0, 0))))
            element.set("damping", repr(fields.number("dynamics", "damping", 0)))
            element.set("frictionloss", repr(fields.number("dynamics", "friction", 0)))
            self._write_limits(fields, kind, element)
        elif kind != "fixed":
            valid = ", ".join([*_JOINT_TYPES, *_OTHER_TYPES])
            self.findings.block("joint-type", name, f"its type is {kind!r}. Use one of: {valid}.")

    def _write_limits(self, fields: Attributes, kind: str, joint: Element) -> None:
        def limit(name: str, default: float) -> float:
            return fields.number("limit", name, default, infinite=True)

        if kind != "continuous":
            joint.set("range", join_numbers([limit("lower", 0), limit("upper", 0)]))
            joint.set("limited", "true")
        self.torques[fields.subject] = limit("effort", math.inf)
        self.speeds[fields.subject] = limit("velocity", math.inf)

    @staticmethod
    def _write_planar(name: str, normal: list[float], body: Element) -> None:
        x, y, z = normal
        first = (0, z, -y) if abs(x) < max(abs(y), abs(z)) else (-z, 0, x)
        a, b, c = first
        second = (y * c - z * b, z * a - x * c, x * b - y * a)
        SubElement(body, "joint", name=f"{name}_x", type="slide", axis=join_numbers(first))
        SubElement(body, "joint", name=f"{name}_y", type="slide", axis=join_numbers(second))
        SubElement(body, "joint", name=name, type="hinge", axis=join_numbers(normal))

    def _slow(self, leader: str, speed: float) -> None:
        """A leader is no faster than its followers allow."""
        self.speeds[leader] = min(self.speeds[leader] or speed, speed)

    def write_couplings(self) -> None:
        """An equality for each mimic joint, in place of its motor."""
        equality = SubElement(self.mjcf, "equality")
        for name, joint in self.movable.items():
            mimic = joint.find("mimic")
            leader = None if mimic is None else mimic.get("joint", "")
            if leader in self.movable and leader != name:
                fields = Attributes(joint, name, self.findings)
                line = fields.number("mimic", "offset", 0), fields.number("mimic", "multiplier", 1)
                coupling = {"joint1": name, "joint2": str(leader), **_GEARED}
                SubElement(equality, "joint", coupling, polycoef=join_numbers([*line, 0, 0, 0]))
                if line[1] and 0 < (speed := self.speeds[name]) < PLACEHOLDER_SPEED:
                    self._slow(str(leader), speed / abs(line[1]))
                del self.torques[name]
            elif leader is not None:
                self.findings.add(
                    "warning",
                    "unknown-mimic",
                    name,
                    f"it mimics {leader!r}, which is no other moving joint, so it is driven on "
                    "its own. Correct the <mimic> element.",
                )

"""MJCF as one tidy document: includes expanded, numbers plain, the robot under one root."""

import re
from collections import Counter
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from surefoot.errors import InputError
from surefoot.robot._findings import Findings
from surefoot.robot._read.file_search import locate
from surefoot.robot._read.xml import (
    MAX_ELEMENTS,
    MAX_LINKS,
    join_numbers,
    parse_xml,
    read_bytes,
    split_numbers,
    unused_name,
)

_NUMERIC = re.compile(
    "pos|quat|axis|euler|axisangle|xyaxes|zaxis|size|fromto|mass|density|diaginertia|fullinertia|"
    "range|ref|damping|armature|stiffness|springref|frictionloss|friction|gear|ctrlrange|"
    "forcerange|actuatorfrcrange|gainprm|biasprm|kp|kv|rgba|scale|solref|solimp|anchor|polycoef|"
    "qpos|ctrl|margin|gap|gravity|timestep"
)
_MOST_NESTED_MODELS = 6
EXPORT_VERSION = 1
VERSION_NAME = "surefoot/version"
SPEED_PREFIX = "surefoot/velocity_limit/"
"""MJCF has no joint speed limit, so an export keeps each in a custom numeric of this name."""
Homes = dict[str, tuple[Path, ...]]
_ONLY_COMPILED = (".//frame[@scale]", ".//frame[@massscale]", ".//frame/inertial")


class Parts(NamedTuple):
    """What a document's files mean for its `Source`, which explains the fields."""

    folders: tuple[Path, ...]
    homes: Homes
    needs_baking: bool


def exported_speeds(root: Element) -> dict[str, float]:
    numerics = {
        each.get("name", ""): each.get("data", "") for each in root.findall("custom/numeric")
    }
    try:
        version = float(numerics.get(VERSION_NAME, EXPORT_VERSION))
        names = [name for name in numerics if name.startswith(SPEED_PREFIX)]
        speeds = {name.removeprefix(SPEED_PREFIX): float(numerics[name]) for name in names}
    except ValueError as error:
        raise InputError(f"a surefoot/ numeric does not hold one number: {error}") from None
    if version > EXPORT_VERSION:
        raise InputError(f"a later Surefoot exported it, in version {version:g} of the format.")
    return speeds


def flatten_mjcf(
    root: Element, path: Path, findings: Findings, within: tuple[Path, ...] = ()
) -> Parts:
    """Tidy `root` in place."""
    root.tag = "mujoco"
    files = [path]
    declared = dict.fromkeys(root.iter("mesh"), path)
    _expand_includes(root, path, files, declared)
    if len(root.findall(".//body")) > MAX_LINKS:
        raise InputError(f"it has more bodies than the limit of {MAX_LINKS:,}.")
    _tidy_numbers(root, "the model", findings)
    _refuse_duplicates(root, findings)
    _limit_replication(root, 1)
    folders, homes = [file.parent for file in files], {}
    for mesh in root.findall("asset/mesh[@file]"):
        name = mesh.attrib.setdefault("name", PureWindowsPath(mesh.attrib["file"]).stem)
        # MuJoCo's order: beside the main file, then beside the included one.
        first = path.resolve().parent, path.parent, declared[mesh].parent
        homes[name] = tuple(dict.fromkeys([*first, *folders]))
    needs_baking = any(root.find(pattern) is not None for pattern in _ONLY_COMPILED)
    for model in root.findall("asset/model[@file]"):
        part = _find(model.attrib["file"], files)
        if part.resolve() in (*within, path.resolve()) or len(within) >= _MOST_NESTED_MODELS:
            raise InputError(f"{part.name} attaches itself, or models nest too deeply.")
        # MuJoCo reads an attached model itself: this pass is to keep it within the same limits.
        document = _read_part(part)
        inner = flatten_mjcf(document, part, findings, (*within, path.resolve()))
        folders += inner.folders
        needs_baking |= inner.needs_baking
        model.set("file", str(part))
        for attach in root.iter("attach"):
            if attach.get("model") == (model.get("name") or document.get("model", "MuJoCo Model")):
                homes |= {attach.get("prefix", "") + name: at for name, at in inner.homes.items()}
    return Parts(tuple(dict.fromkeys(folders)), homes, needs_baking)


def _read_part(path: Path) -> Element:
    try:
        return parse_xml(read_bytes(path))
    except InputError as error:
        raise InputError(f"in the included file {path}: {error}") from None


def _find(name: str, files: list[Path]) -> Path:
    folders = [each.parent for file in files for each in (file, file.resolve())]
    found = locate(name, folders, None, nearby=False)
    if found is None:
        raise InputError(f"it includes {name!r}, which does not exist.")
    return found.path


def _expand_includes(
    parent: Element, file: Path, files: list[Path], declared: dict[Element, Path]
) -> None:
    """Adds to `files`, and to `declared` the file that each mesh comes from."""
    children = []
    for child in parent:
        if child.tag != "include":
            _expand_includes(child, file, files, declared)
            children.append(child)
            continue
        path = _find(child.get("file", ""), [files[0], file])
        if any(path.samefile(other) for other in files):
            raise InputError(f"{path.name} is included twice, or includes itself.")
        files.append(path)
        included = _read_part(path)
        declared |= dict.fromkeys(included.iter("mesh"), path)
        _expand_includes(included, path, files, declared)
        children.extend(included)
    parent[:] = children


def _tidy_numbers(element: Element, subject: str, findings: Findings) -> None:
    subject = element.get("name") or subject
    for name in filter(_NUMERIC.fullmatch, list(element.attrib)):
        text = element.attrib[name]
        if element.tag == "flag" or not re.search("[,a-zA-Z]", text):
            continue
        try:
            values = split_numbers(text, infinite="range" in name)
            element.set(name, join_numbers(values))
        except ValueError as error:
            message = f'<{element.tag} {name}="{text[:80]}"> cannot be used: {error}.'
            findings.block("bad-number", subject, message)
            element.set(name, " ".join("1" for _ in text.split()))
    for child in element:
        _tidy_numbers(child, subject, findings)


def _refuse_duplicates(root: Element, findings: Findings) -> None:
    """Later namesakes are renamed, so that the rest of the file can still be checked."""
    for tag in ("body", "joint", "geom", "site"):
        named = root.findall(f"worldbody//{tag}[@name]")
        for name, count in Counter(element.attrib["name"] for element in named).items():
            if name and count > 1:
                message = f"duplicate name: {count} <{tag}> elements have it. Give each its own."
                findings.block("duplicate-name", name, message)
                for index, element in enumerate(e for e in named if e.get("name") == name):
                    element.set("name", f"{name} ({index + 1})" if index else name)


def _limit_replication(element: Element, copies: float) -> None:
    if element.tag == "replicate" and element.get("count", "").strip().isdecimal():
        copies *= int(element.attrib["count"])
        if copies > MAX_ELEMENTS / 100:
            raise InputError(f"it replicates a part beyond the limit of {MAX_ELEMENTS // 100:,}.")
    for child in element:
        _limit_replication(child, copies)


def _joint_count(body: Element) -> int:
    return len(body.findall(".//joint"))


def _is_free(body: Element) -> bool:
    return body.find("freejoint") is not None or body.find("joint[@type='free']") is not None


def _top_bodies(part: Element) -> list[Element]:
    """A body itself, or those that a frame holds."""
    if part.tag in ("frame", "replicate"):
        return [body for child in part for body in _top_bodies(child)]
    return [part] if part.tag == "body" else []


def gather_under_one_root(root: Element, findings: Findings) -> None:
    """Give the robot a root body that is either free or fixed, with no joint of another kind."""
    tops = [
        (world, holder, body)
        for world in root.findall("worldbody")
        for holder in world
        for body in _top_bodies(holder)
    ]
    if not tops:
        return
    world, _, largest = max(tops, key=lambda top: _joint_count(top[2]))
    if _is_free(largest) or _free_virtual_joints(largest, root, findings):
        return
    peers = [
        (holder, parent)
        for parent, holder, body in tops
        if not any(map(_is_free, _top_bodies(holder)))
        and (2 * _joint_count(body) > _joint_count(largest) or _are_looped(root, body, largest))
    ]
    if len(peers) > 1 or largest.find("joint") is not None:
        name = unused_name("base", (body.get("name") for body in root.iter("body")))
        base = SubElement(world, "body", name=name)
        for holder, parent in dict(peers).items():
            parent.remove(holder)
            base.append(holder)


def _are_looped(root: Element, first: Element, second: Element) -> bool:
    """Whether an equality joins two jointed trees, as it does the halves of a four-bar linkage."""
    names = [{(each.tag, each.get("name")) for each in tree.iter()} for tree in (first, second)]
    for equality in root.findall("equality/*") if _joint_count(first) else ():
        ends = {(key[:-1], value) for key, value in equality.items()}
        if ends & names[0] and ends & names[1]:
            return True
    return False


def _free_virtual_joints(top: Element, root: Element, findings: Findings) -> bool:
    """Replace three slides and three turns at the root, a common stand-in, by a free joint."""
    chain = [top]
    while len(chain[-1].findall("body")) == 1 and chain[-1].find("geom") is None:
        chain.append(chain[-1].findall("body")[0])
    joints = [(body, joint) for body in chain for joint in body.findall("joint")]
    kinds = [joint.get("type", "hinge") for _, joint in joints]
    if kinds not in (["slide"] * 3 + ["hinge"] * 3, ["slide"] * 3 + ["ball"]):
        return False
    names = [joint.get("name") for _, joint in joints]
    for body, joint in joints:
        body.remove(joint)
    for section in (*root.findall("actuator"), *root.findall("sensor")):
        section[:] = [each for each in section if each.get("joint", "") not in names]
    for keyframes in root.findall("keyframe"):
        root.remove(keyframes)
    SubElement(top, "freejoint")
    message = f"the joints {', '.join(map(str, names))} stand in for a free base, and became one."
    findings.add("info", "free-base", top.get("name", "the root"), message)
    return True
